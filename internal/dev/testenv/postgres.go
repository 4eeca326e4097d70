//go:build unix

package testenv

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

const nobody = 65534

// Postgres is a new PostgreSQL cluster on a loopback port. Its superuser, postgres, needs no password.
type Postgres struct {
	Port int
}

// StartPostgres starts a server that lives as long as the test.
func StartPostgres(t testing.TB) *Postgres {
	t.Helper()
	initdb := Tool(t, "initdb")
	postgres := Tool(t, "postgres")
	// Not t.TempDir, whose parent another user cannot enter.
	data, err := os.MkdirTemp("", "tfsurgeon-postgres-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(data) })
	var user *syscall.Credential
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root.
		user = &syscall.Credential{Uid: nobody, Gid: nobody}
		must(t, os.Chown(data, nobody, nobody))
	}
	prepare := func(cmd *exec.Cmd) {
		cmd.Dir = data
		cmd.Env = append(Env(t), "LC_ALL=C")
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: user}
	}
	create := exec.CommandContext(t.Context(), initdb, "-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync")
	prepare(create)
	mustSucceed(t, create)

	// PostgreSQL cannot choose its own port, and another process may take ours first.
	for range 5 {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		pg := &Postgres{Port: listener.Addr().(*net.TCPAddr).Port}
		must(t, listener.Close())
		server := startServer(t, prepare, postgres, "-D", data, "-h", "127.0.0.1", "-p", strconv.Itoa(pg.Port), "-k", "", "-F")
		if server.WaitFor(`(ready to accept connections)|database system is shut down`)[1] != "" {
			return pg
		}
		t.Log(server.Log())
	}
	t.Fatal("PostgreSQL did not start")
	return nil
}

// URL is the connection string for a database.
func (p *Postgres) URL(database string) string {
	return fmt.Sprintf("postgres://postgres@127.0.0.1:%d/%s?sslmode=disable", p.Port, database)
}

// Env returns the variables that lead a client to this server.
func (p *Postgres) Env() []string {
	return []string{"PGHOST=127.0.0.1", "PGPORT=" + strconv.Itoa(p.Port), "PGUSER=postgres", "PGSSLMODE=disable"}
}

// SQL runs a psql script, and returns its rows, one a line with "|" between columns.
func (p *Postgres) SQL(t testing.TB, database, script string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Tool(t, "psql"), "-XqAt", "-v", "ON_ERROR_STOP=1", p.URL(database))
	cmd.Stdin = strings.NewReader(script)
	cmd.Env = Env(t)
	return strings.TrimSpace(mustSucceed(t, cmd).Stdout)
}
