package testenv

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

const kubernetesToken = "testtoken"

// StartKubernetes starts etcd and a kube-apiserver on loopback, for as long as the test, and returns a kubeconfig's path.
func StartKubernetes(t testing.TB) string {
	t.Helper()
	etcd := Tool(t, "etcd")
	apiserver := Tool(t, "kube-apiserver")
	dir := t.TempDir()
	write := func(name, content string) string {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
		return filepath.Join(dir, name)
	}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	keyFile := write("sa.key", string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})))

	ports := freePorts(t, 3)
	client := "http://127.0.0.1:" + strconv.Itoa(ports[0])
	peer := "http://127.0.0.1:" + strconv.Itoa(ports[1])
	url := "https://127.0.0.1:" + strconv.Itoa(ports[2])
	StartServer(t, append(Env(t), "ETCD_UNSUPPORTED_ARCH=arm64"), etcd, "--data-dir", filepath.Join(dir, "etcd"),
		"--listen-client-urls", client, "--advertise-client-urls", client,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer,
	).WaitFor(`ready to serve client requests`)
	server := StartServer(t, Env(t), apiserver, "--etcd-servers", client,
		"--bind-address", "127.0.0.1", "--advertise-address", "127.0.0.1", "--secure-port", strconv.Itoa(ports[2]),
		"--endpoint-reconciler-type", "none", "--cert-dir", dir, "--authorization-mode", "AlwaysAllow",
		"--token-auth-file", write("tokens.csv", kubernetesToken+",admin,1,system:masters\n"),
		"--service-account-key-file", keyFile, "--service-account-signing-key-file", keyFile,
		"--service-account-issuer", url, "--service-cluster-ip-range", "10.0.0.0/24")
	server.WaitFor(`Serving securely`)
	authority := filepath.Join(dir, "apiserver.crt")
	if !hasDefaultNamespace(t, url, authority) {
		t.Fatalf("kube-apiserver made no default namespace:\n%s", server.Log())
	}
	return write("kubeconfig", fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: test
clusters: [{name: test, cluster: {server: %q, certificate-authority: %q}}]
users: [{name: test, user: {token: %s}}]
contexts: [{name: test, context: {cluster: test, user: test}}]
`, url, authority, kubernetesToken))
}

func hasDefaultNamespace(t testing.TB, url, authority string) bool {
	certificates, err := os.ReadFile(authority)
	must(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificates)
	client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}, DisableKeepAlives: true}}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url+"/api/v1/namespaces/default", nil)
	must(t, err)
	request.Header.Set("Authorization", "Bearer "+kubernetesToken)
	for limit := time.Now().Add(serverStartLimit); time.Now().Before(limit); time.Sleep(100 * time.Millisecond) {
		if response, err := client.Do(request); err == nil {
			_ = response.Body.Close()
			if response.StatusCode == http.StatusOK {
				return true
			}
		}
	}
	return false
}
