package s3

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

func testCauses(t *testing.T, c *cloud) {
	elsewhere := func(w http.ResponseWriter, c call) bool {
		w.Header().Set("X-Amz-Bucket-Region", "eu-west-1")
		return refuse(301, "PermanentRedirect")(w, c)
	}
	for _, test := range []struct {
		query string
		fault fault
		cause error
		says  string
	}{
		{"bucket=missing", nil, backend.ErrNoContainer, "s3://missing/"},
		{"dynamodb_table=missing", nil, backend.ErrNoContainer, "table missing"},
		{"", refuse(403, "AccessDenied"), backend.ErrDenied, "s3:ListBucket"},
		{"", refuse(400, "ExpiredToken"), backend.ErrDenied, "ExpiredToken"},
		{bothLocks, once("GetItem digest", refuse(400, "AccessDeniedException")), backend.ErrDenied, "-md5"},
		{"", refuse(404, "NotFound"), nil, "404"},
		{"", elsewhere, nil, "region=eu-west-1"},
		{"", cut, backend.ErrUnreachable, "cannot read"},
		{"", func(_ http.ResponseWriter, c call) bool { <-c.Context().Done(); return true }, backend.ErrTimeout, "cannot read"},
	} {
		s := c.site(t)
		s.inject(test.fault)
		opened := s.open("max_retries=0&" + test.query)
		if errors.Is(test.cause, backend.ErrTimeout) {
			opened.access.IdleLimit = 100 * time.Millisecond
		}
		_, err := opened.Read(t.Context())
		wantError(t, err, test.cause, test.says)
	}
	s := c.site(t)
	_, err := s.open(bothLocks+"&dynamodb_table=missing").Lock(t.Context(), backend.NewLockInfo("test"))
	wantError(t, err, backend.ErrNoContainer, "table missing")
	s.wantLocks(0)
}

// Every request that changes something loses its answer once, with the SDK's retries and without.
func testLostAnswers(t *testing.T, c *cloud) {
	for _, test := range [][2]string{
		{"PUT lock", "0"}, {"PutItem row", "0"}, {"PUT state", "0"}, {"DeleteItem row", "0"}, {"DELETE lock", "0"},
		{"PUT lock", "2"}, {"PutItem row", "2"}, {"PUT state", "2"}, {"DeleteItem row", "2"}, {"DeleteItem digest", "2"}, {"PutItem digest", "2"},
	} {
		t.Run(test[0]+" with retries "+test[1], func(t *testing.T) {
			s := c.site(t)
			s.put(one)
			s.inject(once(test[0], loseAnswer))
			session := backendtest.Lock(t, s.open(bothLocks+"&max_retries="+test[1]))
			must(t, session.Write(t.Context(), two))
			must(t, session.Unlock(t.Context()))
			s.last(test[0])
			s.wantStored(two, digestOf(two))
			s.wantLocks(0)
		})
	}
}

// The network goes for good in the middle of a write, which is also what a crash leaves.
func testOutage(t *testing.T, c *cloud) {
	for after, want := range map[string][]byte{"DeleteItem digest": one, "PUT state": two} {
		s := c.site(t)
		s.put(one)
		session := backendtest.Lock(t, s.open(bothLocks+"&max_retries=0"))
		var down atomic.Bool
		s.inject(func(w http.ResponseWriter, c call) bool {
			if down.Load() {
				return cut(w, c)
			}
			down.Store(c.name == after)
			return false
		})
		wantError(t, session.Write(t.Context(), two), backend.ErrUnreachable, "cannot")
		s.wantStored(want, "")
		wantError(t, session.Unlock(t.Context()), backend.ErrUnreachable, "tfsurgeon unlock "+s.wantLocks(2)[0].ID)
	}
}

func testInterruptedLock(t *testing.T, c *cloud) {
	for _, name := range []string{"PUT lock", "PutItem row"} {
		s := c.site(t)
		ctx, cancel := context.WithCancel(t.Context())
		s.inject(once(name, func(http.ResponseWriter, call) bool { cancel(); return false }))
		if _, err := s.open(bothLocks).Lock(ctx, backend.NewLockInfo("test")); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		s.wantLocks(0)
	}
}

// Someone writes after our last look, so that only the condition can notice.
func testRaces(t *testing.T, c *cloud) {
	for _, exists := range []bool{false, true} {
		s := c.site(t)
		if exists {
			s.put(one)
		}
		s.inject(once("PUT state", func(http.ResponseWriter, call) bool { s.put(three); return false }))
		wantError(t, backendtest.Lock(t, s.open(bothLocks)).Write(t.Context(), two), backend.ErrChanged, s.key)
		s.wantStored(three, digestOf(three))
	}

	// ErrChanged would say that ours was never stored.
	s := c.site(t)
	s.inject(once("PUT state", func(w http.ResponseWriter, c call) bool { c.forward(); s.put(three); return cut(w, c) }))
	wantError(t, backendtest.Lock(t, s.open(bothLocks)).Write(t.Context(), two), nil, "someone else has written")

	s = c.site(t)
	s.put(one)
	s.inject(once("PUT state", refuse(403, "AccessDenied")))
	wantError(t, backendtest.Lock(t, s.open(bothLocks)).Write(t.Context(), two), backend.ErrDenied, "cannot write")
	s.wantStored(one, digestOf(one))
}

func testNoConditionalWrites(t *testing.T, c *cloud) {
	for name, answer := range map[string]fault{
		"refused": refuse(501, "NotImplemented"),
		"failed":  refuse(412, "PreconditionFailed"),
		"ignored": func(_ http.ResponseWriter, c call) bool { c.Header.Del("If-Match"); return false },
	} {
		s := c.site(t)
		s.put(one)
		s.inject(func(w http.ResponseWriter, c call) bool { return c.Header.Get("If-Match") != "" && answer(w, c) })
		opened := s.open("dynamodb_table=locks")
		session := backendtest.Lock(t, opened)
		must(t, session.Write(t.Context(), two))
		s.wantStored(two, digestOf(two))
		if caveats := opened.Caveats(); len(caveats) != 1 || strings.Contains(caveats[0], "refuses") == (name == "ignored") {
			t.Errorf("%s: %q", name, caveats)
		}
		s.putObject(s.key, three)
		wantError(t, session.Write(t.Context(), one), backend.ErrChanged, s.key)
		s.wantStored(three, digestOf(two))
	}
}

func testCutDownload(t *testing.T, c *cloud) {
	s := c.site(t)
	s.put(one)
	half := func(w http.ResponseWriter, c call) bool {
		answer := c.forward()
		answer.Body.Truncate(10)
		relay(w, answer)
		return true
	}
	s.inject(half)
	_, err := s.open("max_retries=0").Read(t.Context())
	wantError(t, err, backend.ErrUnreachable, "cannot read")
	s.inject(once("GET state", half))
	if data, err := s.open("").Read(t.Context()); !bytes.Equal(data, one) {
		t.Errorf("%q, %v", data, err)
	}
}
