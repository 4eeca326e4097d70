// Package resttest checks a store against the ways in which HTTP requests fail.
package resttest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// Filter stands between a store and its server, which next reaches.
type Filter func(request *http.Request, next http.RoundTripper) (*http.Response, error)

// Client returns a client whose requests pass through f, unless that is nil.
func (f Filter) Client(next http.RoundTripper) *http.Client {
	if f == nil {
		return &http.Client{Transport: next}
	}
	return &http.Client{Transport: filtered{f, next}}
}

type filtered struct {
	filter Filter
	next   http.RoundTripper
}

func (f filtered) RoundTrip(request *http.Request) (*http.Response, error) {
	return f.filter(request, f.next)
}

// Answer makes up a response.
func Answer(request *http.Request, status int, body string) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	recorder.Header().Set("Content-Type", "application/json")
	recorder.WriteHeader(status)
	_, err := recorder.WriteString(body)
	answer := recorder.Result()
	answer.Request = request
	return answer, err
}

// Subject is a new location that holds no state.
type Subject struct {
	Open func(Filter) backend.Store
	// Tamper stores data as a client that ignores the lock would.
	Tamper func(data []byte)
	// Secret is a credential that requests carry, and errors must not.
	Secret string
}

// Run runs the conformance suite, and then the faults, each on a subject of its own.
func Run(t *testing.T, newSubject func(t *testing.T) Subject) {
	backendtest.Run(t, func(t *testing.T) backendtest.Subject {
		s := newSubject(t)
		return backendtest.Subject{Open: func() backend.Store { return s.Open(nil) }, Tamper: s.Tamper}
	})
	for name, test := range map[string]func(*testing.T, func(*testing.T) Subject){
		"each answer lost":      testLostAnswers,
		"Ctrl-C at each answer": testInterrupts,
		"lost and overwritten":  testLostAndOverwritten,
		"causes":                testCauses,
		"forced open":           testForcedOpen,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newSubject)
		})
	}
}

// lose lets a request take effect, and drops its answer.
func lose(request *http.Request, next http.RoundTripper) error {
	if answer, err := next.RoundTrip(request); err == nil {
		_ = answer.Body.Close()
	}
	return io.ErrUnexpectedEOF
}

func edit(ctx context.Context, store backend.Store, data []byte) (err error) {
	session, err := store.Lock(ctx, backend.NewLockInfo("edit"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Unlock(ctx)) }()
	if _, err := session.Read(ctx); err != nil && !errors.Is(err, backend.ErrNoState) {
		return err
	}
	return session.Write(ctx, data)
}

// atEachRequest repeats an edit, losing the answer to its first request, then to its second, and so on.
func atEachRequest(t *testing.T, newSubject func(*testing.T) Subject, interrupt bool) {
	data := backendtest.State(1, 0)
	for victim, sent := 1, 1; victim <= sent && !t.Failed(); victim++ {
		s := newSubject(t)
		ctx, cancel := context.WithCancel(t.Context())
		sent = 0
		err := edit(ctx, s.Open(func(request *http.Request, next http.RoundTripper) (*http.Response, error) {
			sent++
			if sent != victim {
				return next.RoundTrip(request)
			}
			if interrupt {
				defer cancel()
			}
			return nil, lose(request, next)
		}), data)
		cancel()
		stored, _ := s.Open(nil).Read(t.Context())
		if (err != nil && (!interrupt || !errors.Is(err, context.Canceled))) || (err == nil) != bytes.Equal(stored, data) {
			t.Errorf("request %d: the edit returned %v, and %q is stored", victim, err, stored)
		}
		if locks, err := s.Open(nil).(backend.LockKeeper).Locks(t.Context()); err != nil || len(locks) > 0 {
			t.Errorf("request %d left the locks %+v, %v", victim, locks, err)
		}
		if err != nil { // It stopped early, so there are more requests to try.
			sent = max(sent, victim+1)
		}
	}
}

func testLostAnswers(t *testing.T, newSubject func(*testing.T) Subject) {
	atEachRequest(t, newSubject, false)
}

func testInterrupts(t *testing.T, newSubject func(*testing.T) Subject) {
	atEachRequest(t, newSubject, true)
}

func testLostAndOverwritten(t *testing.T, newSubject func(*testing.T) Subject) {
	const padding = 10_000 // marks the request that carries the state
	s := newSubject(t)
	lost := false
	err := edit(t.Context(), s.Open(func(request *http.Request, next http.RoundTripper) (*http.Response, error) {
		if lost || request.ContentLength < padding {
			return next.RoundTrip(request)
		}
		lost = true
		defer s.Tamper(backendtest.State(2, 0))
		return nil, lose(request, next)
	}), backendtest.State(1, padding))
	if err == nil || errors.Is(err, backend.ErrChanged) {
		t.Errorf("a write that was stored and then overwritten returned %v", err)
	}
	if stored, err := s.Open(nil).Read(t.Context()); !bytes.Equal(stored, backendtest.State(2, 0)) {
		t.Errorf("the retry overwrote the other writer: %.60q, %v", stored, err)
	}
}

func testCauses(t *testing.T, newSubject func(*testing.T) Subject) {
	s := newSubject(t)
	causes := map[error]Filter{
		backend.ErrDenied: func(request *http.Request, _ http.RoundTripper) (*http.Response, error) {
			return Answer(request, http.StatusForbidden, "")
		},
		backend.ErrTimeout:     func(*http.Request, http.RoundTripper) (*http.Response, error) { return nil, os.ErrDeadlineExceeded },
		backend.ErrUnreachable: func(*http.Request, http.RoundTripper) (*http.Response, error) { return nil, io.EOF },
	}
	for want, filter := range causes {
		_, readErr := s.Open(filter).Read(t.Context())
		_, lockErr := s.Open(filter).Lock(t.Context(), backend.NewLockInfo("test"))
		for _, err := range []error{readErr, lockErr} {
			for cause := range causes {
				if errors.Is(err, cause) != errors.Is(want, cause) || errors.Is(err, backend.ErrNoState) || strings.Contains(err.Error(), s.Secret) {
					t.Errorf("want only %q and no secret, got %v", want, err)
				}
			}
		}
	}
}

func testForcedOpen(t *testing.T, newSubject func(*testing.T) Subject) {
	s := newSubject(t)
	first := backendtest.Lock(t, s.Open(nil))
	keeper := s.Open(nil).(backend.LockKeeper)
	locks, err := keeper.Locks(t.Context())
	if err != nil || len(locks) != 1 || locks[0].Holder == nil || locks[0].Holder.Operation != "test" {
		t.Fatalf("locks: %+v, %v", locks, err)
	}
	if err := keeper.Release(t.Context(), "1"); !errors.Is(err, backend.ErrNoSuchLock) {
		t.Fatalf("releasing another ID: %v", err)
	}
	if err := keeper.Release(t.Context(), locks[0].ID); err != nil {
		t.Fatal(err)
	}
	second := backendtest.Lock(t, s.Open(nil))
	if err := first.Write(t.Context(), backendtest.State(1, 0)); err == nil {
		t.Error("wrote after the lock was forced open")
	}
	if err := errors.Join(first.Unlock(t.Context()), second.Write(t.Context(), backendtest.State(2, 0))); err != nil {
		t.Errorf("the former holder disturbed the next: %v", err)
	}
}
