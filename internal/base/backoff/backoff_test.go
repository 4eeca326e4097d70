package backoff

import (
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"
)

type comeBack time.Duration

func (comeBack) Error() string { return "busy" }

func (c comeBack) RetryAfter() time.Duration { return time.Duration(c) }

func TestDo(t *testing.T) {
	policy := Policy{Attempts: 4, First: time.Second, Longest: 3 * time.Second}
	mayPass := func(err error) bool { return !errors.Is(err, io.EOF) }
	for name, c := range map[string]struct {
		err         error
		attempts    int
		least, most time.Duration
	}{
		"success":            {nil, 1, 0, 0},
		"a lasting failure":  {io.EOF, 1, 0, 0},
		"a passing failure":  {io.ErrClosedPipe, 4, 6 * time.Second, 7500 * time.Millisecond},
		"the server's delay": {comeBack(time.Hour), 4, 9 * time.Second, 9750 * time.Millisecond},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			attempts := 0
			err := policy.Do(t.Context(), mayPass, func() error { attempts++; return c.err })
			if took := time.Since(began); !errors.Is(err, c.err) || attempts != c.attempts || took < c.least || took > c.most {
				t.Errorf("%s: %v after %d attempts and %s", name, err, attempts, took)
			}
		})
	}
}

func TestDoEndsWithItsContextAndKeepsTheFailure(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	err := Usual.Do(ctx, func(error) bool { return true }, func() error { cancel(); return io.EOF })
	if !errors.Is(err, context.Canceled) || !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}
