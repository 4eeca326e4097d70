//go:build unix

package torture

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// server keeps the states of one kind of backend.
type server struct {
	kind     string
	address  string // host:port
	table    string // of DynamoDB, if s3 uses one beside its lock file
	postgres *testenv.Postgres
	cos      *testenv.COS
}

func startS3(t *testing.T) server {
	s3 := server{kind: "s3", address: strings.TrimPrefix(testenv.StartMoto(t).URL, "http://")}
	s3.callAWS(t, "s3", "PUT /states", "", "")
	return s3
}

func (s server) withDynamoDB(t *testing.T) server {
	s.table = "locks"
	s.callAWS(t, "dynamodb", "POST /", "DynamoDB_20120810.CreateTable", `{"TableName":"locks","BillingMode":"PAY_PER_REQUEST",
		"KeySchema":[{"AttributeName":"LockID","KeyType":"HASH"}],"AttributeDefinitions":[{"AttributeName":"LockID","AttributeType":"S"}]}`)
	return s
}

// oneRequestAtATime makes a conditional write atomic, as it is in S3 and is not among moto's threads.
func (s server) oneRequestAtATime(t *testing.T) server {
	var turn sync.Mutex
	moto := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.address})
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		turn.Lock()
		defer turn.Unlock()
		moto.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	s.address = front.Listener.Addr().String()
	return s
}

// callAWS saves starting Python. moto checks no signature, but finds the service in it.
func (s server) callAWS(t *testing.T, service, line, target, body string) {
	t.Helper()
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(t.Context(), method, "http://"+s.address+path, strings.NewReader(body))
	check(t, err)
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=testing/20260101/us-east-1/"+service+"/aws4_request")
	if target != "" {
		request.Header.Set("X-Amz-Target", target)
		request.Header.Set("Content-Type", "application/x-amz-json-1.0")
	}
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s", line, response.Status)
	}
}

func startPostgres(t *testing.T) server {
	postgres := testenv.StartPostgres(t)
	return server{kind: "pg", address: fmt.Sprint("127.0.0.1:", postgres.Port), postgres: postgres}
}

func startCOS(t *testing.T) server {
	// Some trials run as another user, who must read the certificate, and cannot enter t.TempDir.
	dir, err := os.MkdirTemp("", "cos")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	check(t, os.Chmod(dir, 0o755))
	cos := testenv.NewCOS()
	check(t, cos.Listen(dir))
	t.Cleanup(cos.Close)
	return server{kind: "cos", address: cos.Proxy, cos: cos}
}

// cosPlace is in the bucket with versioning, where only the tag makes locking atomic.
func (s server) cosPlace(name string) place {
	return place{
		url: fmt.Sprintf("cos://%s/%s?region=%s&endpoint=%s", testenv.COSVersionedBucket, name, testenv.COSRegion, testenv.COSEndpoint),
		env: append(s.cos.Env(), "HTTP_PROXY=http://"+s.address, "HTTPS_PROXY=http://"+s.address),
		block: fmt.Sprintf("backend \"cos\" {\n bucket = %q\n key = %q\n region = %q\n endpoint = %q\n}",
			testenv.COSVersionedBucket, name, testenv.COSRegion, testenv.COSEndpoint),
	}
}

// place is where a remote state is kept, as a URL and as a backend block.
type place struct {
	url, block string
	env        []string
}

var places atomic.Int32

func (s server) newPlace(t *testing.T) place {
	name := fmt.Sprint("state", places.Add(1))
	if s.kind == "cos" {
		return s.cosPlace(name)
	}
	if s.kind == "kubernetes" {
		return s.kubernetesPlace(t, name)
	}
	if s.kind == "tfe" {
		return s.newWorkspace(t, name)
	}
	if s.kind == "pg" {
		// A database each, because Terraform's lock on any state briefly takes a key that they all share.
		s.postgres.SQL(t, "postgres", "CREATE DATABASE "+name)
		location := fmt.Sprintf("postgres://postgres@%s/%s?sslmode=disable", s.address, name)
		return place{url: location, block: fmt.Sprintf(`backend "pg" { conn_str = %q }`, location)}
	}
	location := "s3://states/" + name + "?region=us-east-1&use_lockfile=true&use_path_style=true&max_retries=1"
	if s.table != "" {
		location += "&dynamodb_table=" + s.table
	}
	return place{url: location, env: []string{"AWS_ENDPOINT_URL=http://" + s.address}, block: fmt.Sprintf(`backend "s3" {
    bucket                      = "states"
    key                         = %q
    use_lockfile                = true
    use_path_style              = true
    skip_credentials_validation = true
    skip_requesting_account_id  = true
  }`, name)}
}
