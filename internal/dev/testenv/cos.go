package testenv

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// What the stand-in's one account has.
const (
	COSRegion    = "ap-test"
	COSEndpoint  = "http://cos-internal." + COSRegion + ".tencentcos.cn"
	COSSecretID  = "AKIDtesting"
	COSSecretKey = "cos-key-not-for-output"
	// COSBucket has no versioning, and COSVersionedBucket has.
	COSBucket          = "states-1250000000"
	COSVersionedBucket = "versioned-1250000000"
	// COSRole can be assumed, and COSInstanceRole is that of the machine.
	COSRole         = "qcs::cam::uin/1:roleName/states"
	COSInstanceRole = "runner"
)

// COS stands in for Tencent's object storage, its Tag and STS services and an instance's metadata, as far as
// the cos backend uses them. It checks every signature. As a transport it answers within the process.
type COS struct {
	// Proxy is the host and port of a loopback proxy that answers as those services itself, and forwards nothing.
	Proxy string

	authority string // the file of the certificate that the proxy shows
	servers   []*httptest.Server

	mu       sync.Mutex
	keys     map[string]*cosKey
	buckets  map[string]*cosBucket
	tags     map[cosTag]bool
	versions int
}

// NewCOS returns a stand-in that listens nowhere.
func NewCOS() *COS {
	return &COS{
		keys: map[string]*cosKey{COSSecretID: {secret: COSSecretKey}},
		buckets: map[string]*cosBucket{
			COSBucket:          {objects: map[string][]cosObject{}},
			COSVersionedBucket: {objects: map[string][]cosObject{}, versioned: true},
		},
		tags: map[cosTag]bool{},
	}
}

// StartCOS returns a stand-in that listens until the test ends.
func StartCOS(t testing.TB) *COS {
	t.Helper()
	c := NewCOS()
	must(t, c.Listen(t.TempDir()))
	t.Cleanup(c.Close)
	return c
}

// Listen starts the proxy, and keeps its certificate in dir.
func (c *COS) Listen(dir string) error {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
		DNSNames: []string{
			"*.tencentcloudapi.com", "*.internal.tencentcloudapi.com",
			"*.cos." + COSRegion + ".myqcloud.com", "*.cos.accelerate.myqcloud.com", "*.cos-internal." + COSRegion + ".tencentcos.cn",
		},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return err
	}
	c.authority = filepath.Join(dir, "cos.pem")
	if err := os.WriteFile(c.authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o644); err != nil {
		return err
	}
	secure := httptest.NewUnstartedServer(c)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0) // Tests cut handshakes short on purpose.
	secure.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}, SessionTicketsDisabled: true}
	secure.StartTLS()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect {
			tunnel(w, secure.Listener.Addr().String())
			return
		}
		c.ServeHTTP(w, r)
	}))
	c.servers = []*httptest.Server{proxy, secure}
	c.Proxy = proxy.Listener.Addr().String()
	return nil
}

// Close ends what Listen started.
func (c *COS) Close() {
	for _, server := range c.servers {
		server.CloseClientConnections()
		server.Close()
	}
}

// Env returns the variables that lead Terraform and tfsurgeon to the stand-in, with the account's keys.
func (c *COS) Env() []string {
	return []string{
		"HTTP_PROXY=http://" + c.Proxy, "HTTPS_PROXY=http://" + c.Proxy, "SSL_CERT_FILE=" + c.authority,
		"TENCENTCLOUD_SECRET_ID=" + COSSecretID, "TENCENTCLOUD_SECRET_KEY=" + COSSecretKey,
	}
}

// tunnel joins a CONNECT to the stand-in's own TLS server, whichever host it asks for.
func tunnel(w http.ResponseWriter, address string) {
	server, err := net.Dial("tcp", address)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer server.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		defer client.Close()
		_, _ = io.Copy(client, server)
	}()
	_, _ = io.Copy(server, client)
}

// RoundTrip implements http.RoundTripper.
func (c *COS) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	received := request.Clone(request.Context())
	if received.Body == nil {
		received.Body = http.NoBody
	}
	defer received.Body.Close()
	recorder := httptest.NewRecorder()
	c.ServeHTTP(recorder, received)
	response := recorder.Result()
	response.Request = request
	return response, nil
}

func (c *COS) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body bytes.Buffer
	if _, err := body.ReadFrom(r.Body); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	first, domain, _ := strings.Cut(r.Host, ".")
	switch {
	case r.Host == "metadata.tencentyun.com":
		c.serveMetadata(w, r)
	case strings.HasSuffix(r.Host, ".tencentcloudapi.com"):
		c.serveAPI(w, r, first, body.Bytes())
	case strings.HasSuffix(r.Host, ".myqcloud.com"), strings.HasSuffix(r.Host, ".tencentcos.cn"):
		if refusal := c.serveBucket(w, r, first, domain, body.Bytes()); refusal != nil {
			refusal.write(w)
		}
	default:
		http.Error(w, "tests may not reach "+r.Host, http.StatusForbidden)
	}
}
