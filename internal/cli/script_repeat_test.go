package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/fault"
)

// passwords stores random_password.a and .b in old. Their IDs are alike.
func (s scriptSite) passwords(serial, a, b string) {
	resource := func(name, value string) string {
		return `{"mode":"managed","type":"random_password","name":"` + name + `","provider":"provider[\"registry.terraform.io/hashicorp/random\"]",` +
			`"instances":[{"schema_version":3,"attributes":{"id":"none","result":"` + value + `"}}]}`
	}
	s.write("old/terraform.tfstate", `{"version":4,"serial":`+serial+`,"lineage":"old","resources":[`+resource("a", a)+","+resource("b", b)+`]}`)
}

// interrupt leaves the history as a run that is killed at its first write does, and no journal.
func (s scriptSite) interrupt() {
	var history []byte
	ctx := fault.With(s.Context(), func(step string) (err error) {
		if step == "txn.write" && history == nil {
			history, err = os.ReadFile(filepath.Join(s.dir, "history.json"))
		}
		return err
	})
	var out bytes.Buffer
	if Run(ctx, "test", []string{"-C", s.dir, "run", "--yes"}, Streams{In: strings.NewReader(""), Out: &out, Err: &out}) != 0 {
		s.Fatal(&out)
	}
	s.write("history.json", string(history))
	s.Setenv("TFSURGEON_HOME", s.TempDir())
}

func TestRunDoesNotRepeatWhatAnApplyHasFollowed(t *testing.T) {
	for action, applied := range map[string][2]string{
		"move random_password.a random_password.b random_password.b random_password.a": {"second", "first"},
		"rm random_password.a":    {"new", "second"},
		"taint random_password.a": {"new", "second"},
	} {
		s := newScriptSite(t)
		s.passwords("1", "first", "second")
		s.change("1.json", action)
		s.interrupt()
		s.passwords("3", applied[0], applied[1])
		s.expect("run --yes --verify=off", 1, "may be applied twice")
		s.passwords("3", "first", "second") // The run wrote nothing, and the apply was about something else.
		s.expect("run --yes --verify=off", 0, "serial 3 -> 4")
	}
}

func TestRunDoesNotTakeASwapForDone(t *testing.T) {
	s := newScriptSite(t)
	s.change("1.json", "mv t.gone t.c")
	s.migration("2.json", "state", `"dir":"old","actions":["mv t.a t.x","mv t.b t.a","mv t.x t.b"]`)
	s.expect("run --yes --verify=off 1.json 2.json", 1, "2.json: other pending files look applied")
}

func TestRunHasAWayOnFromARemovalThatItCannotSee(t *testing.T) {
	s := newScriptSite(t)
	s.change("1.json", "rm t.a")
	s.interrupt()
	s.expect("--state old bump --yes --verify=off", 0, "")
	s.expect("run --yes --verify=off", 1, "Delete each file whose work they have")
	s.remove("m/1.json")
	s.change("2.json", "rm t.b")
	s.expect("run --yes", 0, "Recorded 1")
}

func TestRunSaysWhatNoPlanWould(t *testing.T) {
	s := newScriptSite(t)
	s.passwords("1", "first", "second")
	s.change("1.json", "set random_password.a result third")
	s.expect("run --yes", 0, "only copy of these generated values")
	s.remove("m/1.json")
	s.change("01.json", "set random_password.a result third")
	s.expect("run --dry-run --markdown", 0, "01.json looks like 1.json")
	s.migration("01.json", "multi_state", `"from_dir":"old","to_dir":"new","actions":["xmv typo.* typo.$1"]`)
	s.expect("run --dry-run --verify=off", 0, "Nothing matches xmv typo.*")
}
