package httpstate

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

type (
	keys  = map[string]string
	fault = testenv.HTTPFault
)

var must = backendtest.Must

func openStore(t *testing.T, bare bool, values keys) *store {
	t.Helper()
	s := backend.NewSettings(nil)
	s.Bare = bare
	s.Set("retry_wait_min", "0")
	for key, value := range values {
		s.Set(key, value)
	}
	workspaces, err := open(s)
	must(t, errors.Join(err, s.Err("http")))
	return workspaces.(single).state
}

func locking(address string) keys {
	return keys{"address": address, "lock_address": address, "unlock_address": address}
}

var old, updated = backendtest.State(1, 0), backendtest.State(2, 0)

func started(t *testing.T) (*testenv.HTTPState, *store) {
	server := testenv.StartHTTPState(t)
	server.SetState("/s", old)
	return server, openStore(t, false, locking(server.URL+"/s"))
}

func TestConformance(t *testing.T) {
	backendtest.Run(t, func(t *testing.T) backendtest.Subject {
		server := testenv.StartHTTPState(t)
		return backendtest.Subject{
			Open:   func() backend.Store { return openStore(t, false, locking(server.URL+"/s")) },
			Tamper: func(data []byte) { server.SetState("/s", data) },
		}
	})
}

func TestFailuresAreToldApart(t *testing.T) {
	causes := []error{backend.ErrDenied, backend.ErrNoContainer, backend.ErrTimeout, backend.ErrUnreachable, backend.ErrNoState}
	for name, test := range map[string]struct {
		fault    fault
		want     error
		requests int
	}{
		"unauthorised": {fault{Status: 401}, backend.ErrDenied, 1},
		"forbidden":    {fault{Status: 403}, backend.ErrDenied, 1},
		"gone":         {fault{Status: 410}, backend.ErrNoContainer, 1},
		"no state":     {fault{Status: 404}, backend.ErrNoState, 1},
		"gateway":      {fault{Status: 504}, backend.ErrTimeout, 3},
		"silence":      {fault{Hang: true}, backend.ErrTimeout, 0},
		"cut":          {fault{Cut: true}, backend.ErrUnreachable, 3},
		"broken":       {fault{Status: 500}, nil, 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, s := started(t)
			if test.fault.Hang {
				s.idleLimit = 50 * time.Millisecond
			}
			test.fault.Times = -1
			server.Inject(test.fault)
			_, err := s.Read(t.Context())
			for _, cause := range causes {
				if err == nil || errors.Is(err, cause) != errors.Is(test.want, cause) {
					t.Errorf("got %v, want %v", err, test.want)
				}
			}
			if got := len(server.Requests()); test.requests > 0 && got != test.requests {
				t.Errorf("%d requests, want %d", got, test.requests)
			}
		})
	}
}

func TestOneSpoiltRequestChangesNothing(t *testing.T) {
	for _, method := range []string{"LOCK", "GET", "POST", "UNLOCK"} {
		for _, f := range []fault{{Cut: true}, {Cut: true, Act: true}, {Status: 502}, {Status: 502, Act: true}, {Status: 429}} {
			server, s := started(t)
			f.Method = method
			server.Inject(f)
			session := backendtest.Lock(t, s)
			err := errors.Join(session.Write(t.Context(), updated), session.Unlock(t.Context()))
			if err != nil || !bytes.Equal(server.State("/s"), updated) || server.LockInfo("/s") != nil {
				t.Errorf("%+v: %v; stored %s, lock %s", f, err, server.State("/s"), server.LockInfo("/s"))
			}
			posts := slices.DeleteFunc(server.Requests(), func(m string) bool { return m != "POST" })
			if f.Act && len(posts) != 1 {
				t.Errorf("%+v: written %d times", f, len(posts))
			}
		}
	}
}

func TestARepeatedUnlockSparesTheNextHolder(t *testing.T) {
	server, s := started(t)
	session := backendtest.Lock(t, s)
	server.Inject(fault{Method: "UNLOCK", Act: true, Cut: true})
	server.Inject(fault{Before: func() { server.SetLockInfo("/s", []byte(`{"ID":"next"}`)) }})
	must(t, session.Unlock(t.Context()))
	if got := strings.Join(server.Requests(), " "); got != "LOCK GET UNLOCK LOCK" || server.LockInfo("/s") == nil {
		t.Errorf("requests %s, lock %s", got, server.LockInfo("/s"))
	}
}

func TestALockGrantedAfterCancellingIsGivenBack(t *testing.T) {
	server, s := started(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	server.Inject(fault{Method: "LOCK", Before: cancel})
	if _, err := s.Lock(ctx, backend.NewLockInfo("x")); !errors.Is(err, context.Canceled) || server.LockInfo("/s") != nil {
		t.Errorf("%v, lock %s", err, server.LockInfo("/s"))
	}
}

func TestALockThatWasTakenAwayStopsTheWrite(t *testing.T) {
	server, s := started(t)
	session := backendtest.Lock(t, s)
	server.SetLockInfo("/s", []byte(`{"ID":"next"}`))
	if err := session.Write(t.Context(), updated); !errors.As(err, new(*backend.LockedError)) || !bytes.Equal(server.State("/s"), old) {
		t.Errorf("write: %v", err)
	}
}

// A *LockedError would promise that nothing was written.
func TestARefusedRepeatDoesNotDisownASlowWrite(t *testing.T) {
	server, s := started(t)
	session := backendtest.Lock(t, s)
	server.Inject(fault{Method: "POST", Status: http.StatusGatewayTimeout})
	server.Inject(fault{Method: "POST", Before: func() {
		server.SetState("/s", updated)
		server.SetLockInfo("/s", []byte(`{"ID":"next"}`))
	}})
	if err := session.Write(t.Context(), updated); err == nil || errors.As(err, new(*backend.LockedError)) {
		t.Errorf("write: %v", err)
	}
}

func TestMisleadingAnswers(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/s", http.StatusFound)
			return
		}
		w.Header().Set("Content-MD5", "AAAAAAAAAAAAAAAAAAAAAA==")
		_, _ = w.Write(old)
	}))
	defer server.Close()
	s := openStore(t, false, locking(server.URL+"/moved"))
	if _, err := s.Lock(t.Context(), backend.NewLockInfo("x")); err == nil || !strings.Contains(err.Error(), "302") {
		t.Errorf("a lock that was redirected to a GET: %v", err)
	}
	if _, err := s.Read(t.Context()); err == nil || !strings.Contains(err.Error(), "Content-MD5") {
		t.Errorf("a damaged body: %v", err)
	}
}

func TestEveryKey(t *testing.T) {
	seen := make(chan string, 10)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		username, password, _ := r.BasicAuth()
		seen <- strings.Join([]string{r.Method, r.URL.RequestURI(), username, password, r.Header.Get("X-Team")}, " ")
	}))
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.StartTLS()
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	must(t, err)
	certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	identity := keys{"client_certificate_pem": certificate, "client_private_key_pem": string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))}

	if _, err := openStore(t, false, keys{"address": server.URL}).Read(t.Context()); err == nil || !strings.Contains(err.Error(), "client_ca_certificate_pem") {
		t.Errorf("an unknown authority: %v", err)
	}
	identity["address"], identity["skip_cert_verification"] = server.URL, "true"
	if _, err := openStore(t, false, identity).Read(t.Context()); !errors.Is(err, backend.ErrNoState) {
		t.Fatalf("without verification: %v", err)
	}
	<-seen

	for key, value := range (keys{
		"address": server.URL + "/s?p=1", "lock_address": server.URL + "/l", "unlock_address": server.URL + "/u",
		"update_method": "PUT", "lock_method": "POST", "unlock_method": "DELETE", "username": "ci", "password": "pw", "retry_max": "7", "retry_wait_max": "9",
		"client_ca_certificate_pem": certificate, "client_certificate_pem": certificate, "client_private_key_pem": identity["client_private_key_pem"],
	}) {
		t.Setenv(variable(key), value)
	}
	s := openStore(t, false, keys{"headers.X-Team": "blue"})
	session, err := s.Lock(t.Context(), backend.LockInfo{ID: "7"})
	must(t, err)
	must(t, errors.Join(session.Write(t.Context(), old), session.Unlock(t.Context())))
	for _, want := range []string{"POST /l", "GET /s?p=1", "PUT /s?ID=7&p=1", "DELETE /u"} {
		if got := <-seen; got != want+" ci pw blue" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if s.retries != 7 || s.waitMax != 9*time.Second {
		t.Errorf("%d retries, up to %s apart", s.retries, s.waitMax)
	}
	if openStore(t, true, keys{"address": server.URL + "/s?p=1"}).lockingUnstated || !openStore(t, true, keys{"address": server.URL + "/other"}).lockingUnstated {
		t.Error("the environment's lock must apply to its own state, and to no other")
	}
}

func TestReleaseTakesOnlyItsOwnLock(t *testing.T) {
	readable, err := json.Marshal(backend.NewLockInfo("apply"))
	must(t, err)
	for _, info := range [][]byte{readable, []byte("<html>"), {}} {
		server, s := started(t)
		server.SetLockInfo("/s", info)
		locks, err := s.Locks(t.Context())
		must(t, err)
		if err := s.Release(t.Context(), "other"); !errors.Is(err, backend.ErrNoSuchLock) || server.LockInfo("/s") == nil {
			t.Errorf("%q under another ID: %v", info, err)
		}
		if err := s.Release(t.Context(), locks[0].ID); err != nil || server.LockInfo("/s") != nil {
			t.Errorf("%q under its own ID: %v", info, err)
		}
	}
}
