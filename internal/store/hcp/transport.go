package hcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// transport is the only holder of the token. It turns each refusal into an error before go-tfe
// sees it, since go-tfe drops the status, and exits the process on a malformed rate limit header.
type transport struct {
	next  http.RoundTripper
	token string
	// trusted are the origins that get the token. A state's content may be served from another.
	trusted []string
	// ctx, unless nil, is for the request that go-tfe makes without one.
	ctx context.Context
}

func originOf(u *url.URL) string {
	host := strings.ToLower(u.Host)
	if u.Scheme == "https" {
		host = strings.TrimSuffix(host, ":443")
	}
	return u.Scheme + "://" + host
}

func (t transport) RoundTrip(original *http.Request) (*http.Response, error) {
	ctx := original.Context()
	if t.ctx != nil {
		ctx = t.ctx
	}
	request := original.Clone(ctx)
	request.Header.Del("Authorization")
	request.Header.Del("Referer") // A signed URL is a credential too.
	if slices.Contains(t.trusted, originOf(request.URL)) {
		request.Header.Set("Authorization", "Bearer "+t.token)
	}
	rest.AcceptGzip(request.Header)
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := rest.ReadBody(response, response.Body)
	if err != nil {
		return nil, err
	}
	// net/http would repeat a redirected POST as a GET, whose success proves nothing.
	isFollowed := request.Method == http.MethodGet && response.StatusCode/100 == 3 && response.Header.Get("Location") != ""
	switch {
	case response.StatusCode == http.StatusTooManyRequests:
		seconds, _ := strconv.ParseFloat(response.Header.Get("X-RateLimit-Reset"), 64) // Without it, the usual pause applies.
		return nil, &rateLimitError{wait: time.Duration(seconds * float64(time.Second))}
	case response.StatusCode/100 != 2 && !isFollowed:
		return nil, &rest.StatusError{Status: response.StatusCode, Detail: t.detail(response.StatusCode, body)}
	}
	answer := *response
	answer.Body = io.NopCloser(bytes.NewReader(body))
	return &answer, nil
}

// detail is the server's own explanation. Any other body may repeat the request, and is left out.
func (t transport) detail(status int, body []byte) string {
	var refusal struct {
		Errors []struct{ Title, Detail string }
	}
	if json.Unmarshal(body, &refusal) != nil || len(refusal.Errors) == 0 {
		return http.StatusText(status)
	}
	first := refusal.Errors[0]
	text := strings.TrimSuffix(first.Title+": "+first.Detail, ": ")
	if t.token != "" {
		text = strings.ReplaceAll(text, t.token, "(token)")
	}
	return fmt.Sprintf("%.300s", text)
}

// rateLimitError is a request that the server did not act on, and so is safe to repeat.
type rateLimitError struct{ wait time.Duration }

func (e *rateLimitError) Error() string {
	return "the server's rate limit was reached (HTTP 429); try again later"
}

func (e *rateLimitError) RetryAfter() time.Duration { return e.wait }

func isRateLimit(err error) bool { return errors.As(err, new(*rateLimitError)) }
