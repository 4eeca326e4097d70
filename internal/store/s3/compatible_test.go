package s3

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

func testFalselyRefusedUnlock(t *testing.T, c *cloud) {
	s := c.site(t)
	before := func() {}
	s.inject(func(w http.ResponseWriter, c call) bool {
		if c.name != "DELETE lock" || c.Header.Get("If-Match") == "" {
			return false
		}
		before()
		return refuse(http.StatusPreconditionFailed, "PreconditionFailed")(w, c)
	})
	must(t, backendtest.Lock(t, s.open("use_lockfile=true")).Unlock(t.Context()))
	s.wantLocks(0)

	session := backendtest.Lock(t, s.open("use_lockfile=true"))
	before = func() { s.putObject(s.key+".tflock", []byte(`{"ID":"next"}`)) }
	must(t, session.Unlock(t.Context()))
	if held := s.wantLocks(1); held[0].ID != "next" {
		t.Errorf("the next holder's lock is now %+v", held)
	}
}

func testObjectOnAPlainStore(t *testing.T, c *cloud) {
	s := c.site(t)
	s.inject(func(w http.ResponseWriter, c call) bool {
		extras := c.Header.Get("If-None-Match") + c.Header.Get("If-Match") + c.Header.Get("X-Amz-Checksum-Sha256")
		return extras != "" && refuse(http.StatusNotImplemented, "NotImplemented")(w, c)
	})
	object, err := Object(settings(fmt.Sprintf("bucket=states&key=%s&endpoint=%s", s.key, s.url)))
	must(t, err)
	session := backendtest.Lock(t, object)
	if _, err := object.Lock(t.Context(), backend.NewLockInfo("rival")); !is[*backend.LockedError](err) {
		t.Errorf("a second lock: %v", err)
	}
	must(t, errors.Join(session.Write(t.Context(), one), session.Unlock(t.Context())))
	s.wantStored(one, "")
	s.wantLocks(0)

	// Terraform could not take such a lock, so a state's is never made that way.
	_, err = s.open("use_lockfile=true&skip_s3_checksum=true").Lock(t.Context(), backend.NewLockInfo("test"))
	wantError(t, err, nil, "NotImplemented")
}

func testNoRightToList(t *testing.T, c *cloud) {
	s := c.site(t)
	s.putObject("env:/blue/"+s.key, one)
	s.inject(func(w http.ResponseWriter, c call) bool {
		return !strings.Contains(c.URL.Path, "/blue/") && refuse(http.StatusForbidden, "AccessDenied")(w, c)
	})
	names, err := backend.ListOrFind(t.Context(), s.workspaces(""), "blue")
	if err != nil || !slices.Contains(names, "blue") {
		t.Errorf("found %q, %v", names, err)
	}
	_, err = backend.ListOrFind(t.Context(), s.workspaces(""), "typo")
	wantError(t, err, backend.ErrDenied, `Nor can workspace "typo" be read`)
}
