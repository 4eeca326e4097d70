package httpstate

import (
	"bytes"
	"context"
	"crypto/md5"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/tfsurgeon/tfsurgeon/internal/base/backoff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

type client struct {
	username, password string
	headers            map[string]string
	tls                *tls.Config
	proxies            httpproxy.Config
	retries            int
	waitMin, waitMax   time.Duration
	idleLimit          time.Duration // how long a transfer may make no progress

	once sync.Once
	http *http.Client
}

// failure is a request that did not do what was asked.
type failure struct {
	error
	transient  bool // trying again may help
	unsure     bool // the server may have acted on it
	retryAfter time.Duration
}

func (f *failure) Unwrap() error { return f.error }

// RetryAfter implements backoff.Delayer.
func (f *failure) RetryAfter() time.Duration { return f.retryAfter }

func mayPass(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.transient
}

func unsure(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.unsure
}

type answer struct {
	request string // for messages
	status  int
	header  http.Header
	body    []byte
}

// send makes one request. Any complete answer is no error.
func (c *client) send(ctx context.Context, to endpoint, body []byte) (*answer, error) {
	name := to.method + " " + secret.PublicURL(to.url).String()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(c.idleLimit, func() { cancel(backend.ErrTimeout) })
	defer stall.Stop()
	watched := func(r io.Reader) io.ReadCloser { return progress{r, func() { stall.Reset(c.idleLimit) }} }

	request, err := http.NewRequestWithContext(ctx, to.method, to.url.String(), nil)
	if err != nil {
		return nil, fmt.Errorf("%q is not an HTTP method", to.method)
	}
	for header, value := range c.headers {
		request.Header.Set(header, value)
	}
	if c.username != "" {
		request.SetBasicAuth(c.username, c.password)
	}
	if len(body) > 0 {
		sum := md5.Sum(body)
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Content-MD5", base64.StdEncoding.EncodeToString(sum[:]))
		request.Body = watched(bytes.NewReader(body))
		request.ContentLength = int64(len(body))
		request.GetBody = func() (io.ReadCloser, error) { return watched(bytes.NewReader(body)), nil }
	}
	rest.AcceptGzip(request.Header)
	c.once.Do(c.build)
	response, err := c.http.Do(request)
	if err != nil {
		return nil, unansweredError(ctx, name, err)
	}
	defer response.Body.Close()
	data, err := rest.ReadBody(response, watched(response.Body))
	if errors.Is(err, textenc.ErrTooLarge) {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if err != nil {
		return nil, unansweredError(ctx, name, err)
	}
	if response.Uncompressed {
		response.Header.Del("Content-MD5") // It may be of either form.
	}
	return &answer{name, response.StatusCode, response.Header, data}, nil
}

func (c *client) build() {
	const mostRedirects = 10
	c.http = &http.Client{
		Transport: &http.Transport{Proxy: rest.Through(c.proxies), TLSClientConfig: c.tls, ForceAttemptHTTP2: true, IdleConnTimeout: 30 * time.Second},
		// A lock or a write that is redirected to a GET would be answered with 200, and have done nothing.
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if next.Method != via[0].Method || len(via) >= mostRedirects {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
}

type progress struct {
	io.Reader
	moved func()
}

func (p progress) Read(buffer []byte) (int, error) {
	defer p.moved()
	return p.Reader.Read(buffer)
}

func (progress) Close() error { return nil }

// unansweredError explains a request that got no whole answer.
func unansweredError(ctx context.Context, name string, err error) error {
	if quoting, ok := errors.AsType[*url.Error](err); ok {
		err = quoting.Err // The URL may hold credentials.
	}
	operation, isNetwork := errors.AsType[*net.OpError](err)
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, backend.ErrTimeout), errors.Is(cause, context.DeadlineExceeded):
		return &failure{error: fmt.Errorf("%s: %w", name, backend.ErrTimeout), transient: true, unsure: true}
	case cause != nil:
		return &failure{error: fmt.Errorf("%s: %w", name, ctx.Err()), unsure: true}
	case rest.Untrusted(err):
		return fmt.Errorf("%s: %w; give its authority as client_ca_certificate_pem", name, err)
	case isNetwork && operation.Op == "remote error": // a TLS alert
		return fmt.Errorf("%s: %w (%w); check client_certificate_pem", name, backend.ErrDenied, err)
	}
	return &failure{error: fmt.Errorf("%s: %w (%w)", name, backend.ErrUnreachable, err), transient: true, unsure: !rest.NeverSent(err)}
}

// refusal explains an unwanted status. It leaves out the body, which may echo a state or a credential.
func (a *answer) refusal() error {
	status := fmt.Sprintf("%d %s", a.status, http.StatusText(a.status))
	f := &failure{
		error: fmt.Errorf("%s was answered with %s", a.request, status), unsure: a.status >= 500 || a.status < 300,
		transient: a.status == http.StatusTooManyRequests || (a.status >= 500 && a.status != http.StatusNotImplemented),
	}
	switch cause := backend.CauseOf(a.status); {
	case errors.Is(cause, backend.ErrDenied):
		f.error = fmt.Errorf("%s: %w (%s); check username and password, or TF_HTTP_USERNAME and TF_HTTP_PASSWORD", a.request, backend.ErrDenied, status)
	case a.status == http.StatusNotFound, a.status == http.StatusGone:
		f.error = fmt.Errorf("%s: %w (%s); check the address", a.request, backend.ErrNoContainer, status)
	case errors.Is(cause, backend.ErrTimeout):
		f.error = fmt.Errorf("%s: %w (%s)", a.request, backend.ErrTimeout, status)
		f.transient = true
	}
	if seconds, err := strconv.ParseUint(a.header.Get("Retry-After"), 10, 16); err == nil {
		f.retryAfter = time.Duration(seconds) * time.Second
	}
	return f
}

// retry repeats attempt with backoff while it fails in a way that may pass.
func (c *client) retry(ctx context.Context, retries int, attempt func() error) error {
	policy := backoff.Policy{Attempts: retries + 1, First: c.waitMin, Longest: c.waitMax}
	return policy.Do(ctx, mayPass, attempt)
}
