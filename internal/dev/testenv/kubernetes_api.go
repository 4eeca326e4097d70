package testenv

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Cluster is a Kubernetes API server with no nodes.
type Cluster struct {
	kubeconfig, url string
	client          *http.Client
}

// StartCluster is StartKubernetes for a test that uses the API or the kubernetes provider.
func StartCluster(t testing.TB) *Cluster {
	t.Helper()
	kubeconfig := StartKubernetes(t)
	text, err := os.ReadFile(kubeconfig)
	must(t, err)
	certificates, err := os.ReadFile(filepath.Join(filepath.Dir(kubeconfig), "apiserver.crt"))
	must(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificates)
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}, DisableKeepAlives: true}
	return &Cluster{
		kubeconfig: kubeconfig,
		url:        regexp.MustCompile(`https://[\d.:]+`).FindString(string(text)),
		client:     &http.Client{Transport: transport},
	}
}

// Env points the kubernetes provider at the cluster.
func (c *Cluster) Env() []string { return []string{"KUBE_CONFIG_PATH=" + c.kubeconfig} }

// Kubeconfig is the path of one that reaches the cluster.
func (c *Cluster) Kubeconfig() string { return c.kubeconfig }

// Address is the server's HOST:PORT.
func (c *Cluster) Address() string { return strings.TrimPrefix(c.url, "https://") }

// Token is the one in the kubeconfig.
func (c *Cluster) Token() string { return kubernetesToken }

// Front passes requests on to the cluster, signed in. Served over plain HTTP, it lets a test come between.
func (c *Cluster) Front() http.Handler {
	return &httputil.ReverseProxy{Transport: c.client.Transport, Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "https", Host: c.Address()})
		r.Out.Header.Set("Authorization", "Bearer "+kubernetesToken)
	}}
}

// Do calls the API, and returns the answer's body. The request's is YAML or, for PATCH, a JSON merge patch.
func (c *Cluster) Do(t testing.TB, method, path, body string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, c.url+path, strings.NewReader(body))
	must(t, err)
	request.Header.Set("Authorization", "Bearer "+kubernetesToken)
	request.Header.Set("Content-Type", "application/yaml")
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	return answerTo(t, c.client, request)
}
