package scriptrun

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/script"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func writeModule(t *testing.T, dir, name string) {
	t.Helper()
	state := fmt.Sprintf(`{"version":4,"terraform_version":"1.5.7","serial":1,"lineage":%[1]q,"outputs":{},"resources":[{"mode":"managed","type":"t","name":%[1]q,
		"provider":"provider[\"registry.terraform.io/hashicorp/t\"]","instances":[{"schema_version":0,"attributes":{"id":%[1]q}}]}]}`, name)
	if err := os.Mkdir(filepath.Join(dir, name), 0o700); err != nil {
		t.Fatal(err)
	}
	for file, content := range map[string]string{"main.tf": "", "terraform.tfstate": state} {
		if err := os.WriteFile(filepath.Join(dir, name, file), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// proposed runs scripts on the root modules a and b, which hold t.a and t.b, and describes each state that would be written.
func proposed(t *testing.T, texts ...string) (string, error) {
	t.Setenv("TFSURGEON_HOME", t.TempDir())
	t.Setenv("TF_WORKSPACE", "")
	ctx := t.Context()
	sess := session.New(session.Options{Dir: t.TempDir()}, session.Listener{})
	defer sess.Close()
	writeModule(t, sess.Dir, "a")
	writeModule(t, sess.Dir, "b")
	var scripts []*script.Script
	for i, text := range texts {
		scripts = append(scripts, must(script.Reader{Dir: sess.Dir}.Parse(fmt.Sprintf("%d.hcl", i+1), []byte(text))))
	}
	run := New(Options{
		Locate: sess.LocateOptions(ctx, locate.Options{StandIns: locate.StandIns{}}), DryRun: true,
		Session: sess, Runner: sess.Runner, Protect: sess.Protect, Warn: func(text string) { t.Error(text) },
	})
	g, err := run.Group(scripts)
	if err != nil {
		return "", err
	}
	w := must(pipeline.Begin(ctx, sess, pipeline.Options{DryRun: true, Screen: func() io.Writer { return io.Discard }}, g.Targets()...))
	defer w.Close()
	if err := g.Propose(ctx, w, nil); err != nil {
		return "", err
	}
	var words []string
	for _, state := range g.States {
		words = append(words, fmt.Sprintf("%s@%d", state.Dir, state.Side.Candidate.Serial()))
		for _, o := range state.Side.Candidate.Objects() {
			words = append(words, o.Addr().String()+"="+o.ID())
		}
	}
	return strings.Join(words, " "), nil
}

func within(dir, action string) string {
	return fmt.Sprintf("migration \"state\" \"m\" {\n dir = %q\n skip_plan = true\n actions = [%q]\n}\n", dir, action)
}

func across(from, to, action string) string {
	return fmt.Sprintf("migration \"multi_state\" \"m\" {\n from_dir = %q\n to_dir = %q\n from_skip_plan = true\n to_skip_plan = true\n actions = [%q]\n}\n", from, to, action)
}

func TestScriptsBuildOnEachOtherInOneWrite(t *testing.T) {
	got, err := proposed(t, within("a", "mv t.a t.x"), across("a", "b", "mv t.x t.y"), within("b", "move t.y t.b t.b t.y"))
	const want = "a@2 b@2 t.b=a t.y=b"
	if err != nil || got != want {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		scripts []string
		want    []string
	}{
		{[]string{within("a", "mv t.x t.y"), within("b", "taint t.z")}, []string{"1.hcl:4: mv t.x t.y", "2.hcl:4: taint t.z"}},
		{[]string{across("a", "b", "mv t.a t.a"), across("b", "a", "mv t.b t.b")}, []string{"tfsurgeon run FILE"}},
		{[]string{across("a", "b", "mv t.a t.b")}, []string{"another ID"}},
	} {
		_, err := proposed(t, c.scripts...)
		for _, want := range c.want {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}

func TestAHintNamesTheActionsOwnFlag(t *testing.T) {
	_, err := proposed(t, within("a", "set t.a unheard_of x"))
	if got := hint.Text(hint.Offering{}, err); got != "--add adds it." {
		t.Errorf("got %q after %v", got, err)
	}
}
