package cos

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"

	sdk "github.com/tencentyun/cos-go-sdk-v5"

	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// liveVersion stands for an object as it is now.
const liveVersion = ""

var errUnreadableListing = errors.New("the server's list of objects is unreadable or incomplete")

// object is the content of one, with what its header says of that.
type object struct {
	exists      bool
	data        []byte
	recordedMD5 string
}

// attempt makes one request. The SDK's own retries are off, as they would repeat a write without looking.
func (b *bucket) attempt(ctx context.Context, request func(*sdk.Client) error) error {
	signer, err := b.login.keys(ctx)
	if err != nil {
		return err
	}
	signing := *b.client()
	signing.Transport = &sdk.AuthorizationTransport{SecretID: signer.id, SecretKey: signer.secret, SessionToken: signer.token, Transport: signing.Transport}
	client := sdk.NewClient(&sdk.BaseURL{BucketURL: b.address}, &signing)
	client.Conf.RetryOpt.Count = 1
	err = request(client)
	if attempts, ok := errors.AsType[*sdk.RetryError](err); ok { // It hides the cause from errors.Is.
		err = attempts.Errs[len(attempts.Errs)-1]
	}
	if refusal, ok := errors.AsType[*sdk.ErrorResponse](err); ok {
		return &serviceError{status: refusal.Response.StatusCode, code: refusal.Code, message: refusal.Message}
	}
	return rest.Classify(err)
}

// read is attempt, with retries, for a request that changes nothing.
func (b *bucket) read(ctx context.Context, request func(*sdk.Client) error) error {
	_, err := rest.Retry(ctx, func() error { return b.attempt(ctx, request) })
	return err
}

func (b *bucket) download(ctx context.Context, name, version string) (found object, err error) {
	_, err = rest.Retry(ctx, func() (err error) {
		found, err = b.downloadOnce(ctx, name, version)
		return err
	})
	return found, err
}

// downloadOnce takes only COS's own word that an object is absent. A missing bucket, or a proxy, gives a 404 too.
func (b *bucket) downloadOnce(ctx context.Context, name, version string) (object, error) {
	var versions []string
	if version != liveVersion {
		versions = []string{url.QueryEscape(version)}
	}
	header := http.Header{}
	rest.AcceptGzip(header)
	var found object
	err := b.attempt(ctx, func(client *sdk.Client) error {
		answer, err := client.Object.Get(ctx, name, &sdk.ObjectGetOptions{XOptionHeader: &header}, versions...)
		if err != nil {
			return err
		}
		defer answer.Body.Close()
		found = object{exists: true, recordedMD5: answer.Header.Get(md5Header)}
		found.data, err = rest.ReadBody(answer.Response, answer.Body)
		return err
	})
	if hasCode(err, codeNoObject) {
		return object{}, nil
	}
	return found, err
}

// upload is a write of one object.
type upload struct {
	name string
	data []byte
	// isNew asks COS to refuse if the object exists. A bucket with versioning ignores that.
	isNew bool
}

// upload makes one attempt.
func (b *bucket) upload(ctx context.Context, u upload) error {
	sum := md5.Sum(u.data)
	header := http.Header{}
	header.Set(md5Header, md5Of(u.data))
	if u.isNew {
		header.Set("X-Cos-Forbid-Overwrite", "true")
	}
	options := &sdk.ObjectPutOptions{
		ACLHeaderOptions:       &sdk.ACLHeaderOptions{XCosACL: b.acl},
		ObjectPutHeaderOptions: &sdk.ObjectPutHeaderOptions{ContentMD5: base64.StdEncoding.EncodeToString(sum[:]), XOptionHeader: &header},
	}
	if b.encrypt {
		options.XCosServerSideEncryption = "AES256"
	}
	return b.attempt(ctx, func(client *sdk.Client) error {
		_, err := client.Object.Put(ctx, u.name, bytes.NewReader(u.data), options)
		return err
	})
}

// remove makes one attempt. It is no failure if the object is gone.
func (b *bucket) remove(ctx context.Context, name string) error {
	err := b.attempt(ctx, func(client *sdk.Client) error {
		_, err := client.Object.Delete(ctx, name)
		return err
	})
	if hasCode(err, codeNoObject) {
		return nil
	}
	return err
}

// list returns, along with an error, the objects that were found before it.
func (b *bucket) list(ctx context.Context, prefix string) ([]sdk.Object, error) {
	var objects []sdk.Object
	options := &sdk.BucketGetOptions{Prefix: prefix}
	for {
		var page *sdk.BucketGetResult
		err := b.read(ctx, func(client *sdk.Client) (err error) {
			page, _, err = client.Bucket.Get(ctx, options)
			return err
		})
		if err != nil {
			return objects, err
		}
		if page.XMLName.Local == "" { // The SDK takes an empty answer for an empty bucket.
			return objects, errUnreadableListing
		}
		objects = append(objects, page.Contents...)
		if !page.IsTruncated {
			return objects, nil
		}
		if page.NextMarker == "" || page.NextMarker == options.Marker {
			return objects, errUnreadableListing
		}
		options.Marker = page.NextMarker
	}
}
