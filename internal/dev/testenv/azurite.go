package testenv

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// The one account of an Azurite. Terraform is refused by the emulator's stock account.
const (
	AzuriteAccount = "tfacct"
	AzuriteHost    = AzuriteAccount + ".blob.azurite.test"
)

// Azurite is the Blob Storage emulator, dressed as a private cloud, because Terraform insists on
// https://ACCOUNT.blob.SUFFIX: a stub names the suffix, and a proxy joins that host to loopback.
type Azurite struct {
	Key          string // the account's access key
	MetadataHost string
	// Cloud serves MetadataHost, which is also the cloud's Entra ID and Resource Manager. Tests may add routes.
	Cloud *http.ServeMux
	// Transport reaches the emulator and MetadataHost from this process, and no other host.
	Transport *http.Transport

	certFile, proxy string
}

// StartAzurite starts servers that live as long as the test. The account has no containers.
func StartAzurite(t testing.TB) *Azurite {
	t.Helper()
	program := Tool(t, "azurite-blob")
	dir := t.TempDir()
	a := &Azurite{Key: base64.StdEncoding.EncodeToString([]byte("a key for tests only")), Cloud: http.NewServeMux(), certFile: filepath.Join(dir, "cert.pem")}
	keyFile := filepath.Join(dir, "key.pem")
	certificate := selfSign(t, a.certFile, keyFile)
	server := StartServer(t, append(Env(t), "AZURITE_ACCOUNTS="+AzuriteAccount+":"+a.Key), program,
		"--blobHost", "127.0.0.1", "--blobPort", "0", "--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck", "--silent",
		"--cert", a.certFile, "--key", keyFile)
	proxy := httptest.NewServer(tunnelTo(server.WaitFor(`listens on https://(127\.0\.0\.1:\d+)\s`)[1]))
	t.Cleanup(proxy.Close)

	a.Cloud.HandleFunc("/metadata/endpoints", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"name":"test","resourceManager":%[1]q,"microsoftGraphResourceId":%[1]q,"suffixes":{"storage":"azurite.test"},
			"authentication":{"loginEndpoint":%[1]q,"audiences":[%[1]q],"tenant":"common","identityProvider":"AAD"}}`, "https://"+r.Host)
	})
	cloud := httptest.NewUnstartedServer(a.Cloud)
	cloud.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	cloud.StartTLS()
	t.Cleanup(cloud.Close)
	a.MetadataHost = cloud.Listener.Addr().String()
	a.proxy = proxy.URL

	trusted := x509.NewCertPool()
	trusted.AddCert(certificate.Leaf)
	a.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}, Proxy: func(r *http.Request) (*url.URL, error) {
		if r.URL.Host == a.MetadataHost {
			return nil, nil
		}
		return url.Parse(a.proxy)
	}}
	t.Cleanup(a.Transport.CloseIdleConnections)
	return a
}

// Env returns the variables that let a child process reach the account. It also needs a key and metadata_host.
func (a *Azurite) Env() []string {
	return []string{"SSL_CERT_FILE=" + a.certFile, "HTTPS_PROXY=" + a.proxy}
}

func tunnelTo(address string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Host != AzuriteHost+":443" {
			http.Error(w, "tests may not reach "+r.Host, http.StatusForbidden)
			return
		}
		server, err := net.Dial("tcp", address)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		defer server.Close()
		client, buffered, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer client.Close()
		fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() {
			_, _ = io.Copy(server, buffered)
			_ = server.Close()
		}()
		_, _ = io.Copy(client, server)
	}
}

func selfSign(t testing.TB, certFile, keyFile string) tls.Certificate {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		Subject:  pkix.Name{CommonName: AzuriteHost},
		DNSNames: []string{AzuriteHost}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	must(t, os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}), 0o600))
	must(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), 0o600))
	certificate, err := tls.LoadX509KeyPair(certFile, keyFile)
	must(t, err)
	return certificate
}
