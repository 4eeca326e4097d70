package testenv

import (
	"bufio"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"hash/crc64"
	"io"
	"maps"
	"math/big"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// cosStandIn is as much of Tencent's object storage and Tag service as Terraform's cos backend uses. It checks no signature.
type cosStandIn struct {
	certificate tls.Certificate

	mu      sync.Mutex
	objects map[string]cosObject
	tags    map[cosTag]bool
}

type cosObject struct {
	data     []byte
	checksum string
}

type cosTag struct{ TagKey, TagValue string }

// StartCOS starts a loopback proxy that answers as those services itself and forwards nothing.
// It returns the variables that lead Terraform to it.
func StartCOS(t testing.TB) []string {
	t.Helper()
	public, private, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		DNSNames: []string{"*.tencentcloudapi.com", "*.internal.tencentcloudapi.com"},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	authority := filepath.Join(t.TempDir(), "cos.pem")
	must(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600))
	proxy := httptest.NewServer(&cosStandIn{
		certificate: tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private},
		objects:     map[string]cosObject{}, tags: map[cosTag]bool{},
	})
	t.Cleanup(proxy.Close)
	return []string{"HTTP_PROXY=" + proxy.URL, "HTTPS_PROXY=" + proxy.URL, "SSL_CERT_FILE=" + authority}
}

func (c *cosStandIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch tags := strings.HasPrefix(r.Host, "tag."); {
	case tags && r.Method == http.MethodConnect:
		c.serveTunnel(w)
	case tags:
		c.serveTags(w, r)
	case strings.HasSuffix(r.Host, ".tencentcos.cn"):
		c.serveObjects(w, r)
	default:
		http.Error(w, "tests may not reach "+r.Host, http.StatusForbidden)
	}
}

// serveTunnel is itself the far end, for one request.
func (c *cosStandIn) serveTunnel(w http.ResponseWriter) {
	raw, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	_, _ = io.WriteString(raw, "HTTP/1.1 200 OK\r\n\r\n")
	conn := tls.Server(raw, &tls.Config{Certificates: []tls.Certificate{c.certificate}, MinVersion: tls.VersionTLS12})
	defer conn.Close()
	if r, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
		recorder := httptest.NewRecorder()
		c.serveTags(recorder, r)
		response := recorder.Result()
		defer response.Body.Close()
		response.Close = true
		_ = response.Write(conn)
	}
}

func (c *cosStandIn) serveTags(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var tag cosTag
	_ = json.NewDecoder(r.Body).Decode(&tag)
	answer := `"Tags":[]`
	switch action := r.Header.Get("X-TC-Action"); {
	case action == "DeleteTag":
		delete(c.tags, tag)
	case action == "CreateTag" && c.tags[tag]:
		answer = `"Error":{"Code":"ResourceInUse.TagDuplicate","Message":"the tag exists"}`
	case action == "CreateTag":
		c.tags[tag] = true
	case c.tags[tag]:
		answer = fmt.Sprintf(`"Tags":[{"TagKey":%q,"TagValue":%q}]`, tag.TagKey, tag.TagValue)
	}
	fmt.Fprintf(w, `{"Response":{%s,"RequestId":"1"}}`, answer)
}

func (c *cosStandIn) serveObjects(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := strings.TrimPrefix(r.URL.Path, "/")
	switch object, found := c.objects[key]; {
	case key == "":
		fmt.Fprint(w, "<ListBucketResult>")
		for _, name := range slices.Sorted(maps.Keys(c.objects)) {
			if strings.HasPrefix(name, r.URL.Query().Get("prefix")) {
				fmt.Fprintf(w, "<Contents><Key>%s</Key></Contents>", name)
			}
		}
		fmt.Fprint(w, "</ListBucketResult>")
	case r.Method == http.MethodPut:
		data, _ := io.ReadAll(r.Body)
		c.objects[key] = cosObject{data, r.Header.Get("X-Cos-Meta-Md5")}
		w.Header().Set("X-Cos-Hash-Crc64ecma", strconv.FormatUint(crc64.Checksum(data, crc64.MakeTable(crc64.ECMA)), 10))
	case r.Method == http.MethodDelete:
		delete(c.objects, key)
		w.WriteHeader(http.StatusNoContent)
	case found:
		w.Header().Set("X-Cos-Meta-Md5", object.checksum)
		_, _ = w.Write(object.data)
	default:
		http.Error(w, "<Error><Code>NoSuchKey</Code></Error>", http.StatusNotFound)
	}
}
