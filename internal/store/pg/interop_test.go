//go:build unix

package pg_test

import (
	"bufio"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

func interop(tool, table string) func(*testing.T, *testenv.Postgres) {
	return func(t *testing.T, server *testenv.Postgres) {
		const password = "s3cret-for-pg"
		d := newDatabase(t, server)
		block := fmt.Sprintf("conn_str = \"host=127.0.0.1 port=%d user=postgres password='%s' dbname=%s sslmode=disable\"\nschema_name = \"Team A\"\n", server.Port, password, d.name)
		location := d.url() + "&schema_name=Team+A"
		if table != "" {
			block += fmt.Sprintf("table_name = %q\n", table)
			location += "&table_name=" + url.QueryEscape(table)
		}
		backendtest.Interop(t, backendtest.Remote{
			Tool: tool, Block: "backend \"pg\" {\n" + block + "}", URL: location, Pattern: strings.Replace(strings.Replace(location, "?", "/Team*/*?", 1), "&schema_name=Team+A", "", 1),
			Prefix:     strings.Replace(strings.Replace(location, "?", "/moved/?", 1), "&schema_name=Team+A", "", 1),
			Secrets:    []string{password},
			NoLockInfo: true, LockEndsWithHolder: true,
		})
	}
}

// With no row yet, Terraform and OpenTofu lock different keys.
func testFirstApply(t *testing.T, server *testenv.Postgres) {
	for _, tool := range []string{"terraform", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			d := newDatabase(t, server)
			p := testenv.NewProject(t, tool, map[string]string{
				"main.tf": fmt.Sprintf("terraform {\nbackend \"pg\" { conn_str = %q }\n}\nresource \"terraform_data\" \"a\" {}\n", d.url()),
			})
			p.Init()
			if rows := d.sql("SELECT count(*) FROM terraform_remote_state.states"); rows != "0" {
				t.Fatalf("init made %s rows, so this would be no first apply", rows)
			}
			store := open(t, d.url())
			ours := backendtest.Lock(t, store)
			if refused := p.Run("apply", "-auto-approve", "-no-color"); refused.Code != 1 || !strings.Contains(refused.Stderr, "workspace creation") {
				t.Fatalf("an apply under our lock: %s", refused)
			}
			must(t, ours.Unlock(t.Context()))

			apply := p.Command("apply", "-no-color", "-lock-timeout=1m")
			answer, err := apply.StdinPipe()
			must(t, err)
			output, err := apply.StdoutPipe()
			must(t, err)
			var complaints strings.Builder
			apply.Stderr = &complaints
			must(t, apply.Start())
			for lines := bufio.NewScanner(output); !strings.Contains(lines.Text(), "Only 'yes'"); {
				if !lines.Scan() {
					t.Fatal("the apply ended without asking")
				}
			}
			// A first apply stores its row midway, and still holds only its creation key.
			for _, script := range []string{"", "INSERT INTO terraform_remote_state.states (name) VALUES ('default')"} {
				d.sql(script)
				_, err = store.Lock(t.Context(), backend.NewLockInfo("test"))
				if locked := new(backend.LockedError); !errors.As(err, &locked) || locked.Holder == nil || locked.Holder.Who != "postgres@127.0.0.1" {
					t.Fatalf("our lock during a first apply, after %q: %v", script, err)
				}
			}
			d.sql("DELETE FROM terraform_remote_state.states")
			fmt.Fprintln(answer, "yes")
			if err := apply.Wait(); err != nil {
				t.Fatalf("%v\n%s", err, &complaints)
			}
			ours, err = backend.Acquire(t.Context(), store, backend.NewLockInfo("test"), time.Minute, nil)
			must(t, err)
			must(t, ours.Unlock(t.Context()))
		})
	}
}

func testCreation(t *testing.T, server *testenv.Postgres) {
	const schema, table = `x"; DROP SCHEMA public; --`, "states"
	ours, theirs := newDatabase(t, server), newDatabase(t, server)
	location := ours.url() + "&schema_name=" + url.QueryEscape(schema)
	session := backendtest.Lock(t, open(t, location))
	for _, skip := range []string{"skip_schema_creation", "skip_table_creation"} {
		if _, err := open(t, location+"&"+skip+"=true").Read(t.Context()); !errors.Is(err, backend.ErrNoContainer) {
			t.Errorf("with %s: %v", skip, err)
		}
	}
	const layout = `SELECT nspname FROM pg_namespace ORDER BY 1;
		SELECT column_name, data_type, column_default, is_nullable FROM information_schema.columns WHERE table_name = '` + table + `' ORDER BY 1;
		SELECT indexdef FROM pg_indexes WHERE tablename = '` + table + `' ORDER BY 1;
		SELECT schemaname, sequencename, data_type FROM pg_sequences`
	if got, want := ours.sql(layout), theirs.sql(layout); got != want {
		t.Fatalf("locking and reading created something:\n%s", got)
	}
	must(t, session.Write(t.Context(), backendtest.State(1, 0)))
	testenv.NewProject(t, "terraform", map[string]string{
		"main.tf": fmt.Sprintf("terraform {\nbackend \"pg\" {\nconn_str = %q\nschema_name = %q\n}\n}\n", theirs.url(), schema),
	}).Init()
	if got, want := ours.sql(layout), theirs.sql(layout); got != want {
		t.Errorf("we created\n%s\nand Terraform\n%s", got, want)
	}
}
