package consul_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

const large = 600 << 10 // two chunks

func chunkKeys(t *testing.T, server *testenv.Consul, path string) (keys []string) {
	t.Helper()
	if list := server.Do(t, "GET", "kv/"+path+"/tfstate.?keys", ""); list != "" {
		must(t, json.Unmarshal([]byte(list), &keys))
	}
	return keys
}

func isGzipped(t *testing.T, server *testenv.Consul, key string) bool {
	return strings.HasPrefix(server.Do(t, "GET", "kv/"+key+"?raw", ""), "\x1f")
}

func wantStored(t *testing.T, read func(context.Context) ([]byte, error), want []byte) {
	t.Helper()
	if got, err := read(t.Context()); !bytes.Equal(got, want) {
		t.Fatalf("stored: %.40q, %v; want %.40q", got, err, want)
	}
}

// proxied returns an unstarted server that shows each request to handle, with the means to pass it on.
func proxied(t *testing.T, server *testenv.Consul, handle func(http.ResponseWriter, *http.Request, http.Handler)) *httptest.Server {
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: server.Address})
	proxy := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, forward) }))
	proxy.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(proxy.Close)
	return proxy
}

func urlOf(proxy *httptest.Server, path string) string {
	return "consul://" + proxy.Listener.Addr().String() + "/" + path
}

func TestWithServer(t *testing.T) {
	t.Parallel()
	server := testenv.StartConsul(t)
	for path, test := range map[string]func(*testing.T, *testenv.Consul, string){
		"chunks": testChunks, "overtaken": testOvertaken, "damaged": testDamaged, "released": testReleased,
		"lost-answer": testLostAnswer, "no-lock": testNoLock, "tls": testTLS, "renewal": testRenewal,
		"swelling": testSwelling,
	} {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			test(t, server, path)
		})
	}
}

func testChunks(t *testing.T, server *testenv.Consul, path string) {
	store := open(t, server.URL(path))
	session := backendtest.Lock(t, store)
	for _, step := range []struct{ serial, padding, chunks int }{
		{1, large, 2}, {1, large, 2}, {2, 2 * large, 3}, {3, 382 << 10, 1}, {4, 381<<10 - 100, 0}, {5, 0, 0},
	} {
		data := backendtest.State(step.serial, step.padding)
		must(t, session.Write(t.Context(), data))
		wantStored(t, store.Read, data)
		if keys := chunkKeys(t, server, path); len(keys) != step.chunks {
			t.Fatalf("after %+v: %q", step, keys)
		}
	}
}

func testSwelling(t *testing.T, server *testenv.Consul, path string) {
	store := open(t, server.URL(path)+"?gzip=true")
	spaces := bytes.Repeat([]byte(" "), 65<<20)
	err := backendtest.Lock(t, store).Write(t.Context(), spaces)
	if !errors.Is(err, textenc.ErrTooLarge) {
		t.Errorf("a state that could not be read back was written: %v", err)
	}
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err = writer.Write(spaces)
	must(t, errors.Join(err, writer.Close()))
	server.Do(t, "PUT", "kv/"+path, packed.String())
	if _, err := store.Read(t.Context()); !errors.Is(err, textenc.ErrTooLarge) {
		t.Errorf("reading it: %v", err)
	}
}

// Someone writes between our chunks and the switch to them.
func testOvertaken(t *testing.T, server *testenv.Consul, path string) {
	for name, theirs := range map[string][]byte{"other": backendtest.State(2, 0), "same": backendtest.State(1, large)} {
		path := path + "-" + name
		rival := backendtest.Lock(t, open(t, server.URL(path)+"?lock=false"))
		proxy := proxied(t, server, func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
			if strings.HasSuffix(r.URL.Path, "/1") {
				if err := rival.Write(r.Context(), theirs); err != nil {
					t.Error(err)
				}
			}
			forward.ServeHTTP(w, r)
		})
		proxy.Start()
		session := backendtest.Lock(t, open(t, urlOf(proxy, path)))
		if err := session.Write(t.Context(), backendtest.State(1, large)); !errors.Is(err, backend.ErrChanged) {
			t.Fatalf("%s: %v", name, err)
		}
		wantStored(t, session.Read, theirs)
		if keys := chunkKeys(t, server, path); name == "other" && len(keys) > 0 {
			t.Errorf("chunks were left: %q", keys)
		}
	}
}

func testDamaged(t *testing.T, server *testenv.Consul, path string) {
	store := open(t, server.URL(path))
	must(t, backendtest.Lock(t, store).Write(t.Context(), backendtest.State(1, large)))
	chunk := chunkKeys(t, server, path)[1]
	for _, c := range [][4]string{{"PUT", chunk, "x", "MD5"}, {"DELETE", chunk, "", "is missing"}, {"PUT", path, "\x1fx", "uncompressed"}} {
		server.Do(t, c[0], "kv/"+c[1], c[2])
		if _, err := store.Read(t.Context()); err == nil || errors.Is(err, backend.ErrNoState) || !strings.Contains(err.Error(), c[3]) {
			t.Errorf("after %q: %v", c, err)
		}
	}
}

func testReleased(t *testing.T, server *testenv.Consul, path string) {
	store := open(t, server.URL(path))
	session, keeper := backendtest.Lock(t, store), store.(backend.LockKeeper)
	server.Do(t, "PUT", "kv/"+path+"/.lockinfo", "unreadable")
	locks, err := keeper.Locks(t.Context())
	if len(locks) != 1 || locks[0].Holder != nil {
		t.Fatalf("locks: %+v, %v", locks, err)
	}
	if err := keeper.Release(t.Context(), "another"); !errors.Is(err, backend.ErrNoSuchLock) {
		t.Fatalf("releasing another ID: %v", err)
	}
	must(t, keeper.Release(t.Context(), locks[0].ID))
	next := backendtest.Lock(t, store)
	for _, padding := range []int{0, large} {
		if err := session.Write(t.Context(), backendtest.State(1, padding)); err == nil || !strings.Contains(err.Error(), "no longer held") {
			t.Fatalf("a write without the lock: %v", err)
		}
	}
	must(t, session.Unlock(t.Context()))
	must(t, next.Write(t.Context(), backendtest.State(2, 0)))
}

func testLostAnswer(t *testing.T, server *testenv.Consul, path string) {
	var toLose atomic.Int32
	proxy := proxied(t, server, func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		if r.URL.Path == "/v1/txn" && toLose.Add(-1) >= 0 {
			forward.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		forward.ServeHTTP(w, r)
	})
	proxy.Start()
	toLose.Store(1)
	session := backendtest.Lock(t, open(t, urlOf(proxy, path)))
	toLose.Store(1)
	if err := session.Write(t.Context(), backendtest.State(1, 0)); !errors.Is(err, backend.ErrUnreachable) {
		t.Fatalf("write: %v", err)
	}
	wantStored(t, session.Read, backendtest.State(1, 0))
	must(t, session.Write(t.Context(), backendtest.State(2, 0)))
	toLose.Store(1)
	must(t, session.Unlock(t.Context()))
	backendtest.Lock(t, open(t, server.URL(path)))
}

func testNoLock(t *testing.T, server *testenv.Consul, path string) {
	store := open(t, server.URL(path)+"?lock=false")
	first, second := backendtest.Lock(t, store), backendtest.Lock(t, store)
	must(t, first.Write(t.Context(), backendtest.State(1, 0)))
	if err := second.Write(t.Context(), backendtest.State(2, 0)); !errors.Is(err, backend.ErrChanged) {
		t.Errorf("the second write: %v", err)
	}
	if without, with := store.(backend.Caveated).Caveats(), open(t, server.URL(path)).(backend.Caveated).Caveats(); len(without) != 1 || len(with) != 0 {
		t.Errorf("caveats: %q without a lock, %q with one", without, with)
	}
}

func testTLS(t *testing.T, server *testenv.Consul, path string) {
	proxy := proxied(t, server, func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		if user, password, _ := r.BasicAuth(); user != "me" || password != "a:b" {
			http.Error(w, "not "+password, http.StatusUnauthorized)
			return
		}
		forward.ServeHTTP(w, r)
	})
	proxy.StartTLS()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw}), 0o600))
	untrusted := urlOf(proxy, path) + "?scheme=https&datacenter=dc1"
	trusted := untrusted + "&ca_file=" + url.QueryEscape(authority)
	must(t, backendtest.Lock(t, open(t, trusted+"&http_auth=me:a:b")).Write(t.Context(), backendtest.State(1, 0)))
	if _, err := open(t, trusted+"&http_auth=me:hunter2").Read(t.Context()); !errors.Is(err, backend.ErrDenied) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("with a wrong password: %v", err)
	}
	if _, err := open(t, untrusted).Read(t.Context()); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("without the authority: %v", err)
	}
}

func testRenewal(t *testing.T, server *testenv.Consul, path string) {
	renewed := make(chan int, 100)
	proxy := proxied(t, server, func(w http.ResponseWriter, r *http.Request, forward http.Handler) {
		if !strings.HasPrefix(r.URL.Path, "/v1/session/renew/") {
			forward.ServeHTTP(w, r)
			return
		}
		answer := httptest.NewRecorder()
		forward.ServeHTTP(answer, r)
		renewed <- answer.Code
	})
	proxy.Start()
	ctx, cancel := context.WithCancel(t.Context())
	session, err := open(t, urlOf(proxy, path)).Lock(ctx, backend.NewLockInfo("test"))
	cancel() // The lock outlives the call that took it.
	must(t, err)
	select {
	case code := <-renewed:
		if code != http.StatusOK {
			t.Errorf("the renewal was answered with %d", code)
		}
	case <-time.After(time.Minute):
		t.Error("the session was not renewed")
	}
	must(t, session.Unlock(t.Context()))
}

func TestCauses(t *testing.T) {
	t.Parallel()
	server := startWithACLs(t)
	server.Do(t, "PUT", "kv/app", string(backendtest.State(1, 0)))
	proxy := proxied(t, server, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		switch {
		case strings.Contains(r.URL.Path, "silent"):
			<-r.Context().Done()
		case strings.Contains(r.URL.Path, "abrupt"):
			panic(http.ErrAbortHandler)
		default:
			http.NotFound(w, r)
		}
	})
	proxy.Start()
	for location, want := range map[string]error{
		server.URL("app"): backend.ErrDenied,
		server.URL("app") + "?access_token=hunter2":                           backend.ErrDenied,
		server.URL("app") + "?datacenter=absent&access_token=" + server.Token: backend.ErrNoContainer,
		urlOf(proxy, "silent"):                                                backend.ErrTimeout,
		urlOf(proxy, "abrupt"):                                                backend.ErrUnreachable,
		urlOf(proxy, "no-consul"):                                             nil,
	} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		if errors.Is(want, backend.ErrTimeout) {
			cancel()
			ctx, cancel = context.WithTimeout(t.Context(), 100*time.Millisecond)
		}
		target := resolve(t, location)
		_, readErr := target.Store.Read(ctx)
		_, lockErr := target.Store.Lock(ctx, backend.NewLockInfo("test"))
		_, listErr := target.Workspaces.List(ctx)
		cancel()
		for _, err := range []error{readErr, lockErr, listErr} {
			if err == nil || want != nil && !errors.Is(err, want) || errors.Is(err, backend.ErrNoState) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%s: %v; want %v", location, err, want)
			}
		}
	}

	server.Do(t, "PUT", "acl/policy", `{"Name":"reader","Rules":"key_prefix \"\" { policy=\"read\" } session_prefix \"\" { policy=\"write\" }"}`)
	var reader struct{ SecretID string }
	must(t, json.Unmarshal([]byte(server.Do(t, "PUT", "acl/token", `{"Policies":[{"Name":"reader"}]}`)), &reader))
	readOnly := server.URL("app") + "?access_token=" + reader.SecretID
	_, lockErr := open(t, readOnly).Lock(t.Context(), backend.NewLockInfo("test"))
	writeErr := backendtest.Lock(t, open(t, readOnly+"&lock=false")).Write(t.Context(), backendtest.State(2, 0))
	if !errors.Is(lockErr, backend.ErrDenied) || !errors.Is(writeErr, backend.ErrDenied) {
		t.Errorf("with a token that may only read: lock: %v; write: %v", lockErr, writeErr)
	}
}
