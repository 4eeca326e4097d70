//go:build unix

package pg_test

import (
	"crypto/rand"
	"fmt"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// database is one test's own, since Terraform's creation key covers a whole database.
type database struct {
	t      *testing.T
	server *testenv.Postgres
	name   string
}

func newDatabase(t *testing.T, server *testenv.Postgres) database {
	d := database{t, server, rand.Text()}
	server.SQL(t, "postgres", fmt.Sprintf("CREATE DATABASE %q", d.name))
	return d
}

func (d database) url() string              { return d.server.URL(d.name) }
func (d database) sql(script string) string { return d.server.SQL(d.t, d.name, script) }

func open(t *testing.T, url string) backend.Store {
	t.Helper()
	target, err := locate.Resolve(locate.Options{Dir: t.TempDir(), State: url, Create: true})
	must(t, err)
	return target.Store
}

var must = backendtest.Must

func testConformance(t *testing.T, server *testenv.Postgres) {
	backendtest.Run(t, func(t *testing.T) backendtest.Subject {
		d := newDatabase(t, server)
		return backendtest.Subject{
			Open: func() backend.Store { return open(t, d.url()) },
			Tamper: func(data []byte) {
				d.sql(fmt.Sprintf(`CREATE SCHEMA IF NOT EXISTS terraform_remote_state;
					CREATE TABLE IF NOT EXISTS terraform_remote_state.states (id bigserial, name text UNIQUE, data text);
					INSERT INTO terraform_remote_state.states (name, data) VALUES ('default', convert_from('\x%x', 'UTF8'))
					ON CONFLICT (name) DO UPDATE SET data = excluded.data`, data))
			},
		}
	})
}

func TestWithServer(t *testing.T) {
	t.Parallel()
	server := testenv.StartPostgres(t)
	for name, test := range map[string]func(*testing.T, *testenv.Postgres){
		"conformance":  testConformance,
		"Terraform":    interop("terraform", ""),
		"OpenTofu":     interop("tofu", "our states"),
		"first apply":  testFirstApply,
		"creation":     testCreation,
		"one database": testOneDatabase,
		"text only":    testTextOnly,
		"replaced row": testReplacedRow,
		"released":     testReleased,
		"lost answer":  testLostAnswer,
		"silent lock":  testLockGoesSilent,
		"causes":       testCauses,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, server)
		})
	}
}
