package pg_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/store/pg"
)

func TestLocation(t *testing.T) {
	const plain = "pg://db.test:5432/app"
	for _, c := range []struct {
		url, want string
		env       []string
	}{
		{url: "postgresql://me:p%2Fw@DB.test/app?sslmode=verify-full", want: plain},
		{url: "pg://app@db.test", want: plain},
		{url: "pg://?conn_str=host%3Ddb.test+dbname%3D'app'+password%3D'a+b'&sslmode=disable", want: plain},
		{url: "pg://", env: []string{"PG_CONN_STR=postgres://db.test/app", "PG_SCHEMA_NAME=s"}, want: plain + "?schema_name=s"},
		{url: "pg://", env: []string{"PGHOST=db.test", "PGDATABASE=app"}, want: plain},
		{url: "pg://db.test/app", env: []string{"PG_CONN_STR=postgres://other.test/x"}, want: plain},
		{url: "pg:///app", want: "pg://localhost:5432/app"},
		{url: "pg://", env: []string{"PG_CONN_STR=dbname=app", "PG_TABLE_NAME=t"}, want: "pg://localhost:5432/app?table_name=t"},
		{url: "pg://[::1]:6/a%20b?table_name=t&workspace=w", want: "pg://[::1]:6/a%20b?table_name=t&workspace=w"},
		{url: "pg:///app?host=/run/my+db", want: "pg:///app?host=%2Frun%2Fmy+db&port=5432"},
	} {
		t.Run(c.url, func(t *testing.T) {
			testenv.Setenv(t, c.env)
			for _, url := range []string{c.url, c.want} {
				target, err := locate.Resolve(locate.Options{State: url, Create: true})
				if err != nil {
					t.Fatal(err)
				}
				if got := target.Store.Location(); got != c.want {
					t.Errorf("%s is at %s, want %s", url, got, c.want)
				}
			}
		})
	}
}

func TestVariablesAreThoseThatTheToolReads(t *testing.T) {
	testenv.Setenv(t, []string{"PG_TABLE_NAME=custom", "PGHOST=process.test", "PGPORT=1"})
	for tool, want := range map[backend.Tool]string{
		{Version: "1.15.5"}:                 "pg://unit.test:6/app",
		{Version: "1.9.0", OpenTofu: true}:  "pg://unit.test:6/app",
		{Version: "1.11.5", OpenTofu: true}: "pg://unit.test:6/app?table_name=custom",
		{}:                                  "not known which one",
	} {
		s := backendtest.BlockSettings(t, `{"conn_str":"postgres:///app"}`, tool)
		s.Env = map[string]string{"PGHOST": "unit.test", "PGPORT": "6", "PGDATABASE": "other"}
		got, err := backendtest.Location(pg.Driver, s)
		if got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("under %+v: %s, %v; want %s", tool, got, err, want)
		}
	}
}

func TestBadSettings(t *testing.T) {
	testenv.Setenv(t, nil)
	for url, want := range map[string]string{
		"pg://":                                           "no PostgreSQL server is named",
		"pg://db.test/app/prod":                           "only a database's name",
		"pg://db.test/app?conn_str=x":                     "drop one",
		"pg://me:hunter2@db.test/app?sslmode=yes":         "sslmode",
		"pg://?conn_str=password%3D'hunter2":              "malformed",
		"pg://?conn_str=postgres://me:hunter2%25zz@h/app": "malformed",
		"pg://db.test/app?skip_table_creation=maybe":      "true or false",
	} {
		if _, err := locate.Resolve(locate.Options{State: url}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v; want %q", url, err, want)
		}
	}
	if _, err := locate.Resolve(locate.Options{State: "pg://db.test/app?schema=s"}); !errors.As(err, new(*backend.UnimplementedError)) {
		t.Errorf("a misspelt setting: %v", err)
	}
}
