package s3

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/net/http/httpproxy"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// network is the way to the servers.
type network struct {
	proxies  httpproxy.Config
	caBundle string
	insecure bool
	// idleLimit is how long a connection may be silent. A whole request has no limit, since states can be large.
	idleLimit time.Duration
}

func (n *network) read(s *backend.Settings) error {
	n.idleLimit = 20 * time.Second
	n.insecure = s.Bool("insecure", false)
	n.caBundle = filePath(s, s.Text("custom_ca_bundle", "AWS_CA_BUNDLE"))
	n.proxies = rest.Proxies(s)
	for key, value := range map[string]*string{"http_proxy": &n.proxies.HTTPProxy, "https_proxy": &n.proxies.HTTPSProxy, "no_proxy": &n.proxies.NoProxy} {
		if !s.Has(key) {
			continue
		}
		*value = s.Text(key)
		if key != "no_proxy" && *value != "" && !isProxy(*value) {
			return fmt.Errorf("%s must be a URL", key)
		}
	}
	if !s.Has("https_proxy") { // in Terraform, http_proxy serves both
		n.proxies.HTTPSProxy = cmp.Or(n.proxies.HTTPSProxy, s.Text("http_proxy"))
	}
	return nil
}

// isProxy catches what the proxy library would pass over in silence.
func isProxy(address string) bool {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	return err == nil && u.Host != ""
}

func (n network) client() *awshttp.BuildableClient {
	dialer := net.Dialer{Timeout: n.idleLimit}
	return awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.MaxIdleConnsPerHost = backend.MostReadsAtOnce
		t.Proxy = rest.Through(n.proxies)
		t.TLSClientConfig.InsecureSkipVerify = n.insecure
		t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return idleLimitedConn{conn, n.idleLimit}, nil
		}
	})
}

// idleLimitedConn times out when no byte has moved either way.
type idleLimitedConn struct {
	net.Conn
	idleLimit time.Duration
}

func (c idleLimitedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.idleLimit)) // a closed connection fails below
	return c.Conn.Read(p)
}

func (c idleLimitedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.idleLimit))
	return c.Conn.Write(p)
}

// bodiesWithoutWriteTo hides the WriteTo of the SDK's request bodies. The SDK closes a body once an answer begins,
// and WriteTo then fails. If net/http has yet to check for the body's end, it hangs up on that answer.
type bodiesWithoutWriteTo struct{ aws.HTTPClient }

func (c bodiesWithoutWriteTo) Do(request *http.Request) (*http.Response, error) {
	if request.Body != nil && request.Body != http.NoBody {
		request.Body = struct{ io.ReadCloser }{request.Body}
	}
	return c.HTTPClient.Do(request)
}

// attemptWatcher watches every attempt of a request. The SDK reports only the last,
// which a server may refuse just because an earlier one took effect.
type attemptWatcher struct {
	client        aws.HTTPClient
	mayHaveLanded bool
}

func (w *attemptWatcher) onS3(o *s3.Options) {
	w.client = o.HTTPClient
	o.HTTPClient = w
}

func (w *attemptWatcher) onDynamoDB(o *dynamodb.Options) {
	w.client = o.HTTPClient
	o.HTTPClient = w
}

func (w *attemptWatcher) Do(request *http.Request) (*http.Response, error) {
	response, err := w.client.Do(request)
	if err != nil {
		w.mayHaveLanded = w.mayHaveLanded || !rest.NeverSent(err)
	} else if code := response.StatusCode; code < 300 || (code >= 500 && code != http.StatusNotImplemented) {
		w.mayHaveLanded = true
	}
	return response, err
}
