// Package backendtest is the conformance suite that every backend passes.
package backendtest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// Subject is a new location that holds no state.
type Subject struct {
	// Open returns another, independent Store for the location at each call.
	Open func() backend.Store
	// Tamper stores data as a client that ignores the lock would.
	Tamper func(data []byte)
}

// Run runs the suite in parallel subtests, each on a subject of its own.
func Run(t *testing.T, newSubject func(t *testing.T) Subject) {
	for name, test := range map[string]func(*testing.T, Subject){
		"no state":         testNoState,
		"round trip":       testRoundTrip,
		"exclusion":        testExclusion,
		"waiting":          testWaiting,
		"changed":          testChanged,
		"unlock":           testUnlock,
		"no edit is lost":  testContention,
		"created by other": testCreatedMeanwhile,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newSubject(t))
		})
	}
}

// State returns a small valid state with an unusual layout, grown by padding bytes.
func State(serial, padding int) []byte {
	return fmt.Appendf(nil, "{\"serial\":%d,\r\n\t\"version\":4,\"lineage\":\"l\",\"x\":[1.0,\"é%s\"],\"resources\":[]}", serial, strings.Repeat("p", padding))
}

// Lock locks store and reads it. The session ends with the test.
func Lock(t *testing.T, store backend.Store) backend.Session {
	t.Helper()
	session, err := store.Lock(t.Context(), backend.NewLockInfo("test"))
	Must(t, err)
	t.Cleanup(func() { _ = session.Unlock(context.Background()) })
	if _, err := session.Read(t.Context()); !errors.Is(err, backend.ErrNoState) {
		Must(t, err)
	}
	return session
}

// Must ends the test on an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantStored(t *testing.T, s Subject, want []byte) {
	t.Helper()
	got, err := s.Open().Read(t.Context())
	if (want == nil && !errors.Is(err, backend.ErrNoState)) || (want != nil && err != nil) || !bytes.Equal(got, want) {
		t.Fatalf("stored: %.80q (%d bytes), %v; want %.80q (%d bytes)", got, len(got), err, want, len(want))
	}
}

func testNoState(t *testing.T, s Subject) {
	wantStored(t, s, nil)
	session := Lock(t, s.Open())
	if _, err := session.Read(t.Context()); !errors.Is(err, backend.ErrNoState) {
		t.Fatalf("read under the lock: %v", err)
	}
	Must(t, session.Unlock(t.Context()))
	wantStored(t, s, nil)
}

func testRoundTrip(t *testing.T, s Subject) {
	location := s.Open().Location()
	session := Lock(t, s.Open())
	for i, padding := range []int{10, 1 << 20, 1 << 20, 0} {
		data := State(i+1, padding)
		Must(t, session.Write(t.Context(), data))
		wantStored(t, s, data)
		for _, other := range [][]byte{State(9, padding), data[:len(data)-1], append(bytes.Clone(data), '\n'), nil, data} {
			if same, err := backend.Holds(t.Context(), session, other); err != nil || same != bytes.Equal(other, data) {
				t.Fatalf("Holds(%d bytes) with %d stored = %v, %v", len(other), len(data), same, err)
			}
		}
	}
	if now := s.Open().Location(); now != location || now == "" {
		t.Errorf("the location was %q, and is %q", location, now)
	}
}

func testExclusion(t *testing.T, s Subject) {
	info := backend.NewLockInfo("first")
	session, err := s.Open().Lock(t.Context(), info)
	Must(t, err)
	for range 2 { // a refused attempt must leave the lock as it is
		_, err = s.Open().Lock(t.Context(), backend.NewLockInfo("second"))
		var locked *backend.LockedError
		if !errors.As(err, &locked) || locked.Holder == nil || locked.Holder.ID != info.ID || !strings.Contains(err.Error(), `"first"`) {
			t.Fatalf("second lock: %v", err)
		}
	}
	Must(t, session.Unlock(t.Context()))
	Lock(t, s.Open())
}

func testWaiting(t *testing.T, s Subject) {
	holder := Lock(t, s.Open())
	_, err := backend.Acquire(t.Context(), s.Open(), backend.NewLockInfo("brief"), 50*time.Millisecond, nil)
	if locked := new(backend.LockedError); !errors.As(err, &locked) {
		t.Fatalf("after the timeout: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err = backend.Acquire(ctx, s.Open(), backend.NewLockInfo("cancelled"), time.Hour, func(*backend.LockedError) { cancel() })
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("after cancelling: %v", err)
	}
	session, err := backend.Acquire(t.Context(), s.Open(), backend.NewLockInfo("patient"), time.Minute, func(*backend.LockedError) {
		Must(t, holder.Write(t.Context(), State(1, 0)))
		Must(t, holder.Unlock(t.Context()))
	})
	Must(t, err)
	defer session.Unlock(t.Context()) //nolint:errcheck // the subject ends with the test
	if got, err := session.Read(t.Context()); !bytes.Equal(got, State(1, 0)) {
		t.Fatalf("the waiter read %q, %v", got, err)
	}
}

func testChanged(t *testing.T, s Subject) {
	s.Tamper(State(1, 0))
	testCreatedMeanwhile(t, s)
}

func testCreatedMeanwhile(t *testing.T, s Subject) {
	session := Lock(t, s.Open())
	s.Tamper(State(2, 0))
	if err := session.Write(t.Context(), State(3, 0)); !errors.Is(err, backend.ErrChanged) {
		t.Fatalf("write: %v", err)
	}
	Must(t, session.Unlock(t.Context()))
	wantStored(t, s, State(2, 0))
}

func testUnlock(t *testing.T, s Subject) {
	first := Lock(t, s.Open())
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	Must(t, first.Unlock(ctx))
	Lock(t, s.Open())
	Must(t, first.Unlock(t.Context()))
	if _, err := s.Open().Lock(t.Context(), backend.NewLockInfo("third")); err == nil {
		t.Error("unlocking twice released the next holder's lock")
	}
	if err := first.Write(t.Context(), State(1, 0)); err == nil {
		t.Error("wrote without the lock")
	}
}

func testContention(t *testing.T, s Subject) {
	const writers = 10
	s.Tamper(State(0, 0))
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			if err := increment(t.Context(), s.Open()); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	wantStored(t, s, State(writers, 0))
}

func increment(ctx context.Context, store backend.Store) (err error) {
	session, err := backend.Acquire(ctx, store, backend.NewLockInfo("increment"), 2*time.Minute, nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Unlock(ctx)) }()
	data, err := session.Read(ctx)
	if err != nil {
		return err
	}
	digits, _, _ := strings.Cut(strings.TrimPrefix(string(data), `{"serial":`), ",")
	serial, err := strconv.Atoi(digits)
	if err != nil {
		return err
	}
	return session.Write(ctx, State(serial+1, 0))
}
