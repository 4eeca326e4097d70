package kubernetes_test

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

func behind(t *testing.T, namespace string, handler http.HandlerFunc) backend.Store {
	front := httptest.NewServer(handler)
	t.Cleanup(front.Close)
	return open(t, "kubernetes:///"+namespace+"/app?host="+front.URL)
}

func (c cluster) failures(t *testing.T) {
	answering := func(status int) backend.Store {
		return behind(t, "default", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
	}
	blindToNamespaces := behind(t, "absent", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/v1/namespaces/absent" {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		c.Front().ServeHTTP(w, r)
	})
	for name, test := range map[string]struct {
		store backend.Store
		cause error
		words string
	}{
		"denied":           {answering(http.StatusForbidden), backend.ErrDenied, "403"},
		"expired":          {open(t, c.url("default", "app")+"&token=stale"), backend.ErrDenied, "expired"},
		"no namespace":     {open(t, c.url("absent", "app")), backend.ErrNoContainer, "absent"},
		"hidden namespace": {blindToNamespaces, backend.ErrNoContainer, "absent"},
		"rate limit":       {answering(http.StatusTooManyRequests), nil, "rate of requests"},
		"wrong path":       {answering(http.StatusNotFound), nil, "404"},
		"another server":   {answering(http.StatusOK), nil, "not that of a Kubernetes"},
		"dropped":          {behind(t, "default", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }), backend.ErrUnreachable, ""},
	} {
		_, readErr := test.store.Read(t.Context())
		_, lockErr := test.store.Lock(t.Context(), backend.NewLockInfo("test"))
		for _, err := range []error{readErr, lockErr} {
			hasCause := test.cause == nil || errors.Is(err, test.cause)
			if err == nil || errors.Is(err, backend.ErrNoState) || !hasCause || !strings.Contains(err.Error(), test.words) {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

// lostAnswers drops the answer to every request that changes something.
func (c cluster) lostAnswers(t *testing.T) {
	namespace := c.newNamespace(t)
	var mayDelete atomic.Bool
	store := behind(t, namespace, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete && !mayDelete.Load() {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		answer := httptest.NewRecorder()
		c.Front().ServeHTTP(answer, r)
		hasActed := r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") && answer.Code < http.StatusMultipleChoices
		if hasActed {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	})
	wantStored := func(want []byte) {
		t.Helper()
		if got, err := store.Read(t.Context()); !bytes.Equal(got, want) {
			t.Fatalf("stored: %.80q, %v", got, err)
		}
	}
	session := backendtest.Lock(t, store)
	large := []byte(noise(1))
	must(t, session.Write(t.Context(), large))
	small := backendtest.State(1, 0)
	if err := session.Write(t.Context(), small); !errors.Is(err, backend.ErrDenied) {
		t.Fatalf("a write that may not delete its surplus: %v", err)
	}
	wantStored(large)
	mayDelete.Store(true)
	must(t, session.Write(t.Context(), small))
	wantStored(small)
	must(t, session.Unlock(t.Context()))
	backendtest.Lock(t, open(t, c.url(namespace, "app")))
}
