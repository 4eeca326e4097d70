package gcs

import (
	"bytes"
	"context"
	"crypto/md5"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// generation identifies one content of an object.
type generation int64

// absent is the generation of an object that does not exist.
const absent generation = 0

func (g generation) String() string { return strconv.FormatInt(int64(g), 10) }

// object is what the API says about one.
type object struct {
	Name        string
	Generation  generation `json:",string"`
	Size        int64      `json:",string"`
	TimeCreated time.Time
	TimeDeleted time.Time
	KMSKeyName  string
}

type call struct {
	method, address string
	query           url.Values
	header          http.Header
	body            [][]byte // in pieces, so that a large state is not copied
}

type response struct {
	header http.Header
	body   []byte
}

func (b *bucket) objectsURL() string {
	return b.endpoint.String() + "b/" + url.PathEscape(b.name) + "/o"
}

func (b *bucket) objectURL(name string) string { return b.objectsURL() + "/" + url.PathEscape(name) }

// send makes a call, with retries. For unsure, see rest.Retry.
func (b *bucket) send(ctx context.Context, c call) (answer response, unsure bool, err error) {
	sent := false
	unsure, err = rest.Retry(ctx, func() error {
		token, err := b.login.token(ctx, b.client())
		if err != nil {
			return err
		}
		request, err := c.request(ctx)
		if err != nil {
			return err
		}
		token.SetAuthHeader(request)
		setBilledProject(request, b.login.storageProject())
		sent = true
		answer, err = exchange(b.client(), request)
		return err
	})
	return answer, unsure && sent, err
}

func (c call) request(ctx context.Context) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, c.method, c.address+"?"+c.query.Encode(), nil)
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, c.header)
	var pieces []io.Reader
	for _, piece := range c.body {
		pieces = append(pieces, bytes.NewReader(piece))
		request.ContentLength += int64(len(piece))
	}
	if pieces != nil {
		request.Body = io.NopCloser(io.MultiReader(pieces...))
	}
	return request, nil
}

func exchange(client *http.Client, request *http.Request) (response, error) {
	rest.AcceptGzip(request.Header)
	answer, err := client.Do(request)
	if err != nil {
		return response{}, rest.Classify(err)
	}
	defer answer.Body.Close()
	body, err := rest.ReadBody(answer, answer.Body)
	if err != nil {
		return response{}, rest.Classify(err)
	}
	if answer.StatusCode < http.StatusMultipleChoices {
		return response{answer.Header, body}, nil
	}
	// A download's failure is plain text, and the others are JSON.
	var failure struct{ Error struct{ Message string } }
	if json.Unmarshal(body, &failure) != nil {
		failure.Error.Message = fmt.Sprintf("%.300s", bytes.TrimSpace(body))
	}
	return response{}, &rest.StatusError{Status: answer.StatusCode, Detail: failure.Error.Message}
}

// inBucket explains a 404 from a call that addresses the bucket itself.
func (b *bucket) inBucket(err error) error {
	if rest.Status(err) == http.StatusNotFound {
		return fmt.Errorf("%w: there is no bucket %q", backend.ErrNoContainer, b.name)
	}
	return err
}

func (b *bucket) list(ctx context.Context, query url.Values) (objects []object, err error) {
	for {
		answer, _, err := b.send(ctx, call{method: http.MethodGet, address: b.objectsURL(), query: query})
		if err != nil {
			return nil, b.inBucket(err)
		}
		var page struct {
			Items         []object
			NextPageToken string
		}
		if err := json.Unmarshal(answer.body, &page); err != nil {
			return nil, fmt.Errorf("the server's list of objects is unreadable: %w", err)
		}
		objects = append(objects, page.Items...)
		if page.NextPageToken == "" {
			return objects, nil
		}
		query.Set("pageToken", page.NextPageToken)
	}
}

// download returns one generation of an object, or the live one if none is wanted. What is not there is absent.
func (b *bucket) download(ctx context.Context, name string, wanted generation, header http.Header) ([]byte, generation, error) {
	query := url.Values{"alt": {"media"}}
	if wanted != absent {
		query.Set("generation", wanted.String())
	}
	answer, _, err := b.send(ctx, call{method: http.MethodGet, address: b.objectURL(name), query: query, header: header})
	if rest.Status(err) == http.StatusNotFound {
		// A missing bucket gives the same status, but cannot be listed.
		_, err = b.list(ctx, url.Values{"prefix": {name}})
		return nil, absent, err
	}
	if err != nil {
		return nil, absent, err
	}
	found, err := strconv.ParseInt(answer.header.Get("X-Goog-Generation"), 10, 64)
	if err != nil {
		return nil, absent, errors.New("the server's answer names no generation, so it is not from Cloud Storage")
	}
	return answer.body, generation(found), nil
}

// upload is a write of one object, on condition that it has a given generation.
type upload struct {
	name     string
	data     []byte
	replaces generation
	header   http.Header
	kmsKey   string
}

func (b *bucket) upload(ctx context.Context, u upload) (created generation, unsure bool, err error) {
	sum := md5.Sum(u.data)
	metadata, err := json.Marshal(struct {
		Name        string `json:"name"`
		ContentType string `json:"contentType"`
		MD5         []byte `json:"md5Hash"`
	}{u.name, "application/json", sum[:]})
	if err != nil {
		return absent, false, err
	}
	boundary := rand.Text()
	part := "--" + boundary + "\r\nContent-Type: application/json\r\n\r\n"
	c := call{
		method:  http.MethodPost,
		address: b.endpoint.Scheme + "://" + b.endpoint.Host + "/upload/storage/v1/b/" + url.PathEscape(b.name) + "/o",
		query:   url.Values{"uploadType": {"multipart"}, "name": {u.name}, "ifGenerationMatch": {u.replaces.String()}},
		header:  http.Header{"Content-Type": {"multipart/related; boundary=" + boundary}},
		body:    [][]byte{[]byte(part), metadata, []byte("\r\n" + part), u.data, []byte("\r\n--" + boundary + "--\r\n")},
	}
	maps.Copy(c.header, u.header)
	if u.kmsKey != "" {
		c.query.Set("kmsKeyName", u.kmsKey)
	}
	answer, unsure, err := b.send(ctx, c)
	if err != nil {
		return absent, unsure, b.inBucket(err)
	}
	var stored object
	if json.Unmarshal(answer.body, &stored) != nil || stored.Generation == absent {
		return absent, true, errors.New("the server's answer to an upload is unreadable")
	}
	return stored.Generation, unsure, nil
}

// remove deletes an object if it has this generation. It is no failure if that is already gone.
func (b *bucket) remove(ctx context.Context, name string, only generation) error {
	_, _, err := b.send(ctx, call{method: http.MethodDelete, address: b.objectURL(name), query: url.Values{"ifGenerationMatch": {only.String()}}})
	if status := rest.Status(err); status == http.StatusNotFound || status == http.StatusPreconditionFailed {
		return nil
	}
	return err
}
