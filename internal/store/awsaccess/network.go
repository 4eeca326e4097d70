package awsaccess

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"golang.org/x/net/http/httpproxy"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// network is the way to the servers.
type network struct {
	proxies  httpproxy.Config
	caBundle string
	insecure bool
}

func (n *network) read(s *backend.Settings) error {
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

func (n network) client(idleLimit time.Duration) *awshttp.BuildableClient {
	dialer := net.Dialer{Timeout: idleLimit}
	return awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.MaxIdleConnsPerHost = backend.MostReadsAtOnce
		t.Proxy = rest.Through(n.proxies)
		t.TLSClientConfig.InsecureSkipVerify = n.insecure
		t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return idleLimitedConn{conn, idleLimit}, nil
		}
	})
}

// ClientWithoutRedirects takes the same way as a configuration that Load gave, and sends a request to its own host alone.
func ClientWithoutRedirects(cfg aws.Config) (*http.Client, error) {
	wrapper, _ := cfg.HTTPClient.(BodiesWithoutWriteTo)
	built, isOurs := wrapper.HTTPClient.(*awshttp.BuildableClient)
	if !isOurs {
		return nil, errors.New("the AWS configuration has an unknown HTTP client")
	}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: built.GetTransport(), CheckRedirect: stay}, nil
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

// BodiesWithoutWriteTo hides the WriteTo of the SDK's request bodies. The SDK closes a body once an answer begins,
// and WriteTo then fails. If net/http has yet to check for the body's end, it hangs up on that answer.
type BodiesWithoutWriteTo struct{ aws.HTTPClient }

// Do sends a request.
func (c BodiesWithoutWriteTo) Do(request *http.Request) (*http.Response, error) {
	if request.Body != nil && request.Body != http.NoBody {
		request.Body = struct{ io.ReadCloser }{request.Body}
	}
	return c.HTTPClient.Do(request)
}
