//go:build unix

package pg_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// seeded returns a database whose default workspace holds State(1, 0).
func seeded(t *testing.T, server *testenv.Postgres) database {
	d := newDatabase(t, server)
	session := backendtest.Lock(t, open(t, d.url()))
	must(t, session.Write(t.Context(), backendtest.State(1, 0)))
	must(t, session.Unlock(t.Context()))
	return d
}

func (d database) wantSerial(serial int) {
	d.t.Helper()
	if got, err := open(d.t, d.url()).Read(d.t.Context()); !bytes.Equal(got, backendtest.State(serial, 0)) {
		d.t.Fatalf("stored: %q, %v; want serial %d", got, err, serial)
	}
}

// A migration holds new and existing states of one database at once.
func testOneDatabase(t *testing.T, server *testenv.Postgres) {
	d := seeded(t, server)
	for _, query := range []string{"&workspace=b", "&workspace=a", "&schema_name=other", ""} {
		must(t, backendtest.Lock(t, open(t, d.url()+query)).Write(t.Context(), backendtest.State(2, 0)))
		if _, err := open(t, d.url()+query).Lock(t.Context(), backend.NewLockInfo("second")); !errors.As(err, new(*backend.LockedError)) {
			t.Errorf("a second lock on %q: %v", query, err)
		}
	}
	target, err := locate.Resolve(locate.Options{State: d.url()})
	must(t, err)
	if names, err := target.Workspaces.List(t.Context()); !slices.Equal(names, []string{"a", "b", "default"}) {
		t.Errorf("workspaces: %q, %v", names, err)
	}
	if id := d.sql("SELECT id FROM terraform_remote_state.states WHERE name = 'default'"); id != "1" {
		t.Errorf("the row's id went from 1 to %s", id)
	}
}

func testTextOnly(t *testing.T, server *testenv.Postgres) {
	d := seeded(t, server)
	session := backendtest.Lock(t, open(t, d.url()))
	for _, data := range []string{"{\x00}", "{\"\xff\"}"} {
		if err := session.Write(t.Context(), []byte(data)); err == nil || !strings.Contains(err.Error(), "cannot hold a NUL") {
			t.Errorf("writing %q: %v", data, err)
		}
	}
	d.wantSerial(1)
}

// Our lock on the old id does not cover the new row, though its bytes are the same.
func testReplacedRow(t *testing.T, server *testenv.Postgres) {
	d := seeded(t, server)
	session := backendtest.Lock(t, open(t, d.url()))
	d.sql("UPDATE terraform_remote_state.states SET id = 99")
	if err := session.Write(t.Context(), backendtest.State(2, 0)); !errors.Is(err, backend.ErrChanged) {
		t.Fatal(err)
	}
}

func testReleased(t *testing.T, server *testenv.Postgres) {
	d := seeded(t, server)
	session, keeper := backendtest.Lock(t, open(t, d.url())), open(t, d.url()).(backend.LockKeeper)
	locks, err := keeper.Locks(t.Context())
	if len(locks) != 1 || locks[0].Liveness != backend.Alive || locks[0].Holder.Operation != "test" {
		t.Fatalf("locks: %+v, %v", locks, err)
	}
	if err := keeper.Release(t.Context(), "another"); !errors.Is(err, backend.ErrNoSuchLock) {
		t.Fatalf("releasing another ID: %v", err)
	}
	must(t, keeper.Release(t.Context(), locks[0].ID))
	next := backendtest.Lock(t, open(t, d.url()))
	for range 2 { // before and after a read has reconnected
		if err := session.Write(t.Context(), backendtest.State(2, 0)); err == nil {
			t.Fatal("wrote without the lock")
		}
		_, err := session.Read(t.Context())
		must(t, err)
	}
	must(t, session.Unlock(t.Context()))
	d.wantSerial(1)
	must(t, next.Write(t.Context(), backendtest.State(3, 0)))
}

// listen serves each connection to a new loopback port until the test ends.
func listen(t *testing.T, serve func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

// The answers to a lock and a write are lost. The proxy hangs up on the client alone, so the server still holds the lock.
func testLostAnswer(t *testing.T, server *testenv.Postgres) {
	d, address := seeded(t, server), fmt.Sprintf("127.0.0.1:%d", server.Port)
	var connections, lockAnswers atomic.Int32
	proxy := listen(t, func(client net.Conn) {
		if connections.Add(1)%2 == 1 { // Every other connection has to be retried.
			return
		}
		upstream, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		defer upstream.Close()
		go func() { _, _ = io.Copy(upstream, client) }()
		for answer := make([]byte, 1<<16); ; {
			n, err := upstream.Read(answer)
			if err != nil {
				return
			}
			firstLock := bytes.Contains(answer[:n], []byte("bool_and")) && lockAnswers.Add(1) == 1
			if firstLock || bytes.Contains(answer[:n], []byte("UPDATE 1")) {
				client.Close()
			}
			_, _ = client.Write(answer[:n])
		}
	})
	session := backendtest.Lock(t, open(t, strings.Replace(d.url(), address, proxy, 1)))
	if err := session.Write(t.Context(), backendtest.State(2, 0)); !errors.Is(err, backend.ErrUnreachable) {
		t.Fatalf("write: %v", err)
	}
	if got, err := session.Read(t.Context()); !bytes.Equal(got, backendtest.State(2, 0)) {
		t.Fatalf("read back: %q, %v", got, err)
	}
	must(t, session.Unlock(t.Context()))
	backendtest.Lock(t, open(t, d.url()))
}

// The network goes silent once the server has granted a lock, so the server never learns that we gave up.
func testLockGoesSilent(t *testing.T, server *testenv.Postgres) {
	d, address := seeded(t, server), fmt.Sprintf("127.0.0.1:%d", server.Port)
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	proxy := listen(t, func(client net.Conn) {
		upstream, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		defer upstream.Close()
		go func() { _, _ = io.Copy(client, upstream) }()
		for request, granted := make([]byte, 1<<16), false; ; {
			n, err := client.Read(request)
			if err != nil {
				return
			}
			if granted {
				giveUp()
				<-t.Context().Done()
				return
			}
			granted = bytes.Contains(request[:n], []byte("pg_try_advisory_lock"))
			_, _ = upstream.Write(request[:n])
		}
	})
	if _, err := open(t, strings.Replace(d.url(), address, proxy, 1)).Lock(ctx, backend.NewLockInfo("abandoned")); !errors.Is(err, context.Canceled) {
		t.Fatalf("lock: %v", err)
	}
	backendtest.Lock(t, open(t, d.url()))
}

func testCauses(t *testing.T, server *testenv.Postgres) {
	const password = "never-shown"
	d, address := seeded(t, server), fmt.Sprintf("127.0.0.1:%d", server.Port)
	d.sql("CREATE ROLE outsider LOGIN")
	silent := listen(t, func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) })
	abrupt := listen(t, func(net.Conn) {})
	for _, c := range []struct {
		user, address, database, query string
		want                           error
	}{
		{"outsider", address, d.name, "", backend.ErrDenied},
		{"nobody", address, d.name, "", backend.ErrDenied},
		{"postgres", address, "absent", "", backend.ErrNoContainer},
		{"postgres", silent, d.name, "&connect_timeout=1", backend.ErrTimeout},
		{"postgres", abrupt, d.name, "", backend.ErrUnreachable},
	} {
		store := open(t, fmt.Sprintf("pg://%s:%s@%s/%s?sslmode=disable%s", c.user, password, c.address, c.database, c.query))
		_, readErr := store.Read(t.Context())
		_, lockErr := store.Lock(t.Context(), backend.NewLockInfo("test"))
		for _, err := range []error{readErr, lockErr} {
			if !errors.Is(err, c.want) || errors.Is(err, backend.ErrNoState) || strings.Contains(err.Error(), password) {
				t.Errorf("%+v: %v", c, err)
			}
		}
	}
	if _, err := open(t, "pg://postgres@"+address+"/"+d.name).Read(t.Context()); err == nil || !strings.Contains(err.Error(), "sslmode=disable") {
		t.Errorf("with no sslmode, and no TLS on offer: %v", err)
	}
}
