package s3

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// cloud is a moto with the buckets "states" (versioned) and "plain", and the table "locks".
type cloud struct {
	*testenv.Moto
	// writing makes moto's conditional writes atomic, as those of AWS are.
	writing sync.Mutex
	keys    atomic.Int32
}

func startCloud(t *testing.T) *cloud {
	c := &cloud{Moto: testenv.StartMoto(t)}
	c.Python(t, `
s3 = boto3.client("s3")
s3.create_bucket(Bucket="plain")
s3.create_bucket(Bucket="states")
s3.put_bucket_versioning(Bucket="states", VersioningConfiguration={"Status": "Enabled"})
boto3.client("dynamodb").create_table(TableName="locks", BillingMode="PAY_PER_REQUEST",
    KeySchema=[{"AttributeName": "LockID", "KeyType": "HASH"}],
    AttributeDefinitions=[{"AttributeName": "LockID", "AttributeType": "S"}])`)
	return c
}

// call is one request, named like "PUT state", "GET lock", "PutItem row" or "GetItem digest".
type call struct {
	name, body string
	*http.Request
	// forward has moto serve the request.
	forward func() *httptest.ResponseRecorder
}

// fault answers in moto's place, unless it returns false.
type fault func(http.ResponseWriter, call) bool

// site is a key of its own, behind a proxy of its own.
type site struct {
	t        *testing.T
	cloud    *cloud
	key, url string

	mu    sync.Mutex
	fault fault
	calls []call
}

func (c *cloud) site(t *testing.T) *site {
	s := &site{t: t, cloud: c, key: fmt.Sprintf("p%d/app.tfstate", c.keys.Add(1))}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

var direct = &http.Transport{DisableKeepAlives: true}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	c := call{name: r.Method + " state", body: string(body), Request: r}
	_, operation, isDynamo := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	switch {
	case isDynamo && strings.Contains(c.body, "-md5"):
		c.name = operation + " digest"
	case isDynamo:
		c.name = operation + " row"
	case r.Method == http.MethodPost:
		form, _ := url.ParseQuery(c.body)
		c.name = form.Get("Action")
	case strings.HasSuffix(r.URL.Path, ".tflock"):
		c.name = r.Method + " lock"
	}
	c.forward = func() *httptest.ResponseRecorder {
		s.cloud.writing.Lock()
		defer s.cloud.writing.Unlock()
		answer := httptest.NewRecorder()
		request, _ := http.NewRequest(r.Method, s.cloud.URL+r.URL.RequestURI(), bytes.NewReader(body))
		request.Header = r.Header
		response, err := direct.RoundTrip(request)
		if err != nil {
			answer.WriteHeader(http.StatusBadGateway)
			return answer
		}
		defer response.Body.Close()
		maps.Copy(answer.Header(), response.Header)
		answer.WriteHeader(response.StatusCode)
		_, _ = io.Copy(answer, response.Body)
		return answer
	}
	s.mu.Lock()
	s.calls = append(s.calls, c)
	fault := s.fault
	s.mu.Unlock()
	if fault == nil || !fault(w, c) {
		relay(w, c.forward())
	}
}

func relay(w http.ResponseWriter, answer *httptest.ResponseRecorder) {
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w)
}

func (s *site) inject(f fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = f
}

// last returns the latest call of that name.
func (s *site) last(name string) call {
	s.t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := len(s.calls) - 1; i >= 0; i-- {
		if s.calls[i].name == name {
			return s.calls[i]
		}
	}
	s.t.Fatalf("there was no %s", name)
	return call{}
}

// once applies f to the first call of that name.
func once(name string, f fault) fault {
	var done atomic.Bool
	return func(w http.ResponseWriter, c call) bool {
		return c.name == name && done.CompareAndSwap(false, true) && f(w, c)
	}
}

func cut(http.ResponseWriter, call) bool { panic(http.ErrAbortHandler) }

func loseAnswer(w http.ResponseWriter, c call) bool {
	c.forward()
	return cut(w, c)
}

func refuse(status int, code string) fault {
	return func(w http.ResponseWriter, c call) bool {
		w.WriteHeader(status)
		if c.Header.Get("X-Amz-Target") != "" {
			fmt.Fprintf(w, `{"__type":%q,"message":"no"}`, code)
		} else {
			fmt.Fprintf(w, "<Error><Code>%s</Code><Message>no</Message></Error>", code)
		}
		return true
	}
}

const bothLocks = "use_lockfile=true&dynamodb_table=locks"

func settings(query string) *backend.Settings {
	s := backend.NewSettings(nil)
	s.Bare = true
	values, _ := url.ParseQuery(query)
	for key, given := range values {
		s.Set(key, given[len(given)-1])
	}
	return s
}

func (s *site) workspaces(query string) backend.Workspaces {
	s.t.Helper()
	given := settings(fmt.Sprintf("bucket=states&key=%s&endpoints.s3=%s&endpoints.dynamodb=%[2]s&endpoints.sts=%[2]s&%s", s.key, s.url, query))
	workspaces, err := Driver.Open(given)
	must(s.t, errors.Join(err, given.Err("s3")))
	return workspaces
}

func (s *site) open(query string) *store {
	s.t.Helper()
	opened, err := s.workspaces(query).Store(backend.DefaultWorkspace)
	must(s.t, err)
	return opened.(*store)
}

// behind reaches the same state past the proxy.
func (s *site) behind() (*store, *clients) {
	s.t.Helper()
	opened := s.open(fmt.Sprintf("%s&endpoints.s3=%s&endpoints.dynamodb=%[2]s", bothLocks, s.cloud.URL))
	c, err := opened.connect(s.t.Context())
	must(s.t, err)
	return opened, c
}

func (s *site) putObject(key string, data []byte) {
	_, c := s.behind()
	_, err := c.s3.PutObject(s.t.Context(), &s3.PutObjectInput{Bucket: new("states"), Key: &key, Body: bytes.NewReader(data)})
	must(s.t, err)
}

// put stores a state and its digest, as Terraform does with -lock=false.
func (s *site) put(data []byte) {
	s.putObject(s.key, data)
	opened, c := s.behind()
	must(s.t, opened.digestRow(c).put(s.t.Context(), digestOf(data), ""))
}

func (s *site) wantStored(data []byte, digest string) {
	s.t.Helper()
	opened, c := s.behind()
	found, err := opened.look(s.t.Context(), c)
	if err != nil || !bytes.Equal(found.data, data) || found.digest != digest {
		s.t.Fatalf("stored: %q with digest %q, %v; want %q with %q", found.data, found.digest, err, data, digest)
	}
}

func (s *site) wantLocks(count int) []backend.HeldLock {
	s.t.Helper()
	opened, _ := s.behind()
	held, err := opened.Locks(s.t.Context())
	if err != nil || len(held) != count {
		s.t.Fatalf("locks: %+v, %v; want %d", held, err, count)
	}
	return held
}

var must = backendtest.Must

// wantError checks that err is the given cause and no other, and what it says.
func wantError(t *testing.T, err, cause error, says string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), says) {
		t.Fatalf("got %v; want an error with %q", err, says)
	}
	for _, other := range []error{
		backend.ErrNoState, backend.ErrChanged, backend.ErrDenied, backend.ErrNoContainer,
		backend.ErrTimeout, backend.ErrUnreachable, backend.ErrLockingUnstated,
	} {
		if errors.Is(err, other) != errors.Is(cause, other) {
			t.Fatalf("got %v; want the cause %v", err, cause)
		}
	}
}
