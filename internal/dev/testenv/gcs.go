package testenv

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

// GCS is a fake-gcs-server on a loopback port. It accepts any token.
type GCS struct {
	Host    string
	buckets atomic.Int32
}

// StartGCS starts a server that lives as long as the test.
func StartGCS(t testing.TB) *GCS {
	t.Helper()
	program := Tool(t, "fake-gcs-server")
	// It has to be told its own address, and another process may take that port first.
	for range 5 {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		g := &GCS{Host: listener.Addr().String()}
		must(t, listener.Close())
		_, port, _ := strings.Cut(g.Host, ":")
		server := StartServer(t, append(Env(t), g.Env()...), program, "-scheme", "http", "-host", "127.0.0.1", "-port", port,
			"-backend", "memory", "-public-host", g.Host, "-external-url", "http://"+g.Host)
		if server.WaitFor(`(server started)|address already in use`)[1] != "" {
			return g
		}
	}
	t.Fatal("fake-gcs-server did not start")
	return nil
}

// Endpoint is the backend's storage_custom_endpoint.
func (g *GCS) Endpoint() string { return "http://" + g.Host + "/storage/v1/" }

// Env returns the variables that give a client a token, and keep it from the metadata service.
func (g *GCS) Env() []string {
	return []string{"GOOGLE_OAUTH_ACCESS_TOKEN=testing", "GCE_METADATA_HOST=" + g.Host}
}

// NewBucket creates a bucket and returns its name.
func (g *GCS) NewBucket(t testing.TB, versioning bool) string {
	t.Helper()
	name := fmt.Sprint("bucket", g.buckets.Add(1))
	body := fmt.Sprintf(`{"name":%q,"versioning":{"enabled":%t}}`, name, versioning)
	answer, err := http.Post(g.Endpoint()+"b?project=test", "application/json", strings.NewReader(body))
	must(t, err)
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		t.Fatalf("creating a bucket: %s", answer.Status)
	}
	return name
}
