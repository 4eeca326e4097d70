package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// scriptSite is a scriptedTree with no migrations yet.
type scriptSite struct {
	*testing.T
	dir string
}

func newScriptSite(t *testing.T) scriptSite {
	s := scriptSite{t, scriptedTree(t)}
	t.Setenv("TFSURGEON_HOME", t.TempDir())
	for _, name := range []string{"m/1.json", "m/2.json", "m/3.json"} {
		s.remove(name)
	}
	return s
}

func (s scriptSite) remove(name string) {
	if err := os.Remove(filepath.Join(s.dir, name)); err != nil {
		s.Fatal(err)
	}
}

func (s scriptSite) write(name, text string) {
	if err := os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600); err != nil {
		s.Fatal(err)
	}
}

func (s scriptSite) migration(name, kind, attributes string) {
	s.write("m/"+name, fmt.Sprintf(`{"migration":{%q:{"x":{%s}}}}`, kind, attributes))
}

func (s scriptSite) change(name, action string) {
	s.migration(name, "state", fmt.Sprintf(`"dir":"old","skip_plan":true,"actions":[%q]`, action))
}

func (s scriptSite) expect(line string, wantCode int, want string) {
	s.Helper()
	var out bytes.Buffer
	code := Run(s.Context(), "test", append([]string{"-C", s.dir}, strings.Fields(line)...), Streams{In: strings.NewReader(""), Out: &out, Err: &out})
	if code != wantCode || !strings.Contains(out.String(), want) {
		s.Errorf("%s: exit %d, want %d and %q:\n%s", line, code, wantCode, want, &out)
	}
}

func TestRunRefusesTheSourceOfABackendMigration(t *testing.T) {
	s := newScriptSite(t)
	s.migration("1.json", "backend", `"source":"old","destination":"copy.tfstate","skip_plan":true`)
	s.migration("2.json", "backend", `"source":"old","destination":"fork.tfstate","skip_plan":true`)
	s.expect("run --yes", 1, "1.json copied that state to copy.tfstate")

	checkout := filepath.Join(t.TempDir(), "elsewhere")
	if err := os.Rename(s.dir, checkout); err != nil {
		t.Fatal(err)
	}
	s.dir = checkout
	s.expect("run --yes", 1, "would fork the state")
	s.change("2.json", "mv t.a t.x")
	s.expect("run --dry-run", 1, "would fork the state")
	s.expect("run --yes", 1, "--reuse-source")
	s.expect("run --yes --reuse-source", 0, "serial 1 -> 2")
	s.change("3.json", "mv t.x t.y")
	s.expect("run --yes", 0, "serial 2 -> 3")
}

func TestRunEditsTheCopyOnceTheBackendIsSwitched(t *testing.T) {
	s := newScriptSite(t)
	s.migration("1.json", "backend", `"source":"old","destination":"copy.tfstate","skip_plan":true`)
	s.expect("run --yes", 0, "Recorded 1")
	s.write("old/main.tf", "terraform {\nbackend \"local\" { path = \"../copy.tfstate\" }\n}")
	s.remove("old/terraform.tfstate")
	s.change("2.json", "mv t.a t.x")
	s.expect("run --yes", 0, "copy.tfstate): 1 moved")
}

func TestRunRecordsNothingThatItDidNotApply(t *testing.T) {
	s := newScriptSite(t)
	s.change("1.json", "mv t.typo t.a")
	s.expect("run --yes --verify=off", 1, "tfsurgeon run --verify=off 1.json")
	s.expect("run --status unapplied", 0, "1.json")
	s.expect("run --yes --verify=off 1.json", 0, "on your word")
	s.expect("--state old mv t.b t.y --verify=off --record m/1.json", 1, "would never run")

	s.remove("old/terraform.tfstate")
	s.change("2.json", "xmv t.* t.new_$1")
	s.expect("run --yes", 1, "there is no state at")
	s.expect("run --status unapplied", 0, "2.json")
}

func TestRunAnswersTfmigratesHabits(t *testing.T) {
	s := newScriptSite(t)
	s.change("1.json", "mv t.a t.x")
	s.expect("run --dry-run --out=plan", 1, "saves no plan file")
	s.expect("run apply 1.json", 1, "`tfsurgeon run --yes`")
	s.expect("run m/1.json", 1, "starts from migration_dir")
	t.Setenv("TFMIGRATE_LOG", "debug")
	s.expect("run --dry-run", 0, "TFMIGRATE_LOG has no effect")

	const unplanned = `,"from_skip_plan":true,"to_skip_plan":true`
	s.migration("2.json", "multi_state", `"from_dir":"old","to_dir":"new","actions":["mv t.b t.b"]`+unplanned)
	s.migration("3.json", "multi_state", `"from_dir":"new","to_dir":"old","actions":["mv t.d t.d"]`+unplanned)
	s.expect("run --dry-run", 1, "3.json: objects would move")
	s.migration("3.json", "state", `"dir":"old","workspace":"prdo","actions":["rm t.c"]`)
	s.expect("run --dry-run", 1, `workspace "prdo" does not exist`)
}
