package stage

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/script"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// store writes a state with a resource t.NAME for each NAME=NOTE.
func store(t *testing.T, dir string, resources ...string) {
	t.Helper()
	var entries []string
	for _, resource := range resources {
		name, note, _ := strings.Cut(resource, "=")
		entries = append(entries, fmt.Sprintf(`{"mode":"managed","type":"t","name":%q,"provider":"provider[\"registry.terraform.io/hashicorp/t\"]",
"instances":[{"schema_version":0,"attributes":{"id":"id-%s","note":%q,"password":"old-password","size":1}}]}`, name, name, note))
	}
	text := `{"version":4,"terraform_version":"1.5.7","serial":1,"lineage":"l","outputs":{"o":{"value":"` + resources[0] + `","type":"string"}},"resources":[` + strings.Join(entries, ",") + `]}`
	for name, content := range map[string]string{"main.tf": "", "terraform.tfstate": text} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// staged opens t.a and t.b, with a step for each edit.
func staged(t *testing.T, edits ...op.Op) *Stage {
	t.Setenv("TFSURGEON_HOME", t.TempDir())
	t.Setenv("TF_WORKSPACE", "")
	sess := session.New(session.Options{Dir: t.TempDir()}, session.Listener{})
	store(t, sess.Dir, "a=1", "b=2")
	s := must(Open(t.Context(), sess, must(sess.Target(t.Context()))))
	for _, edit := range edits {
		s = must(s.Add(Step{Label: fmt.Sprintf("%T", edit), Ops: []op.Op{edit}}))
	}
	return s
}

func afterWrite(t *testing.T, s *Stage, resources ...string) *Stage {
	store(t, s.Session.Dir, resources...)
	return must(s.Reload(t.Context()))
}

func move(from, to string) op.Op  { return op.Move{Pairs: []op.Pair{{From: from, To: to}}} }
func forget(address string) op.Op { return op.Remove{Addresses: []string{address}} }

func set(address, path, text string) op.Op {
	return op.Set{Place: op.Place{Address: address, Path: path}, Value: op.Literal{Text: text}}
}

func holds(t *testing.T, s *Stage, want string) {
	t.Helper()
	var got []string
	for _, o := range s.Working.Objects() {
		note, _ := o.Attribute(must(statefile.ParsePath("note")))
		got = append(got, o.Addr().Name+"="+strings.Trim(string(note), `"`))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("the working state has %q, want %q", got, want)
	}
}

func TestUndoAndRedo(t *testing.T) {
	s := staged(t, move("t.a", "t.c"), set("t.c", "note", "9"), forget("t.b"))
	last := s
	for _, want := range []string{"b=2 c=9", "b=2 c=1", "a=1 b=2"} {
		s = must(s.Undo())
		holds(t, s, want)
	}
	if s.CanUndo() || s.Working != s.Base || len(s.Changes.Objects) > 0 {
		t.Error("something is left after all was undone")
	}
	branch := must(must(s.Redo()).Add(Step{Ops: []op.Op{forget("t.c")}}))
	if holds(t, branch, "b=2"); branch.CanRedo() {
		t.Error("a new step left something to redo")
	}
	for s.CanRedo() {
		s = must(s.Redo())
	}
	if string(s.Working.Bytes()) != string(last.Working.Bytes()) {
		t.Errorf("redone:\n%s\nstaged:\n%s", s.Working.Bytes(), last.Working.Bytes())
	}
}

func TestAddRefuses(t *testing.T) {
	s := staged(t)
	for want, edit := range map[string]op.Op{ErrNoEffect.Error(): set("t.a", "note", "1"), "t.b": move("t.a", "t.b"), "t.z": forget("t.z")} {
		if _, err := s.Add(Step{Ops: []op.Op{edit}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: %v", edit, err)
		}
	}
}

func TestDropSetsAsideWhatRestedOnTheStep(t *testing.T) {
	s := staged(t, move("t.a", "t.kept"), move("t.b", "t.a"), forget("t.a"))
	dropped := s.Drop(0)
	if holds(t, dropped, "a=1 b=2"); dropped.Conflicts() != 2 || len(dropped.Ops()) > 0 {
		t.Errorf("the first t.a must not be forgotten in place of the second: %+v", dropped.Steps)
	}
	holds(t, must(dropped.Undo()), "kept=1")
	holds(t, s.Drop(2), "a=2 kept=1")
}

func TestReloadReplays(t *testing.T) {
	s := staged(t, move("t.a", "t.c"), set("t.c", "note", "9"))
	if must(s.Reload(t.Context())) != s {
		t.Error("an unchanged state was replayed")
	}
	next := afterWrite(t, s, "a=1", "b=7", "d=4")
	if holds(t, next, "b=7 c=9 d=4"); next.Conflicts() > 0 {
		t.Errorf("%+v", next.Steps)
	}
	holds(t, must(next.Spent().Reload(t.Context())), "a=1 b=7 d=4")
}

func TestConflicts(t *testing.T) {
	for _, c := range []struct {
		edit                    op.Op
		written, reason, ifKept string
	}{
		{set("t.a", "note", "9"), "a=5 b=2", "t.a changed after this was staged", "a=9 b=2"},
		{forget("t.a"), "a=5 b=2", "t.a changed after this was staged", "b=2"},
		{forget("output.o"), "a=5 b=2", "output.o changed after this was staged", "a=5 b=2"},
		{forget("t.a*"), "a=1 a2=3 b=2", "it would now also change t.a2", "b=2"},
		{move("t.*", "t.x*"), "a=1", "it no longer changes t.b", "xa=1"},
		{move("t.a", "t.c"), "b=2", "t.a", ""},
		{move("t.a", "t.c"), "a=1 b=2 c=3", "t.c", ""},
	} {
		s := afterWrite(t, staged(t, c.edit), strings.Fields(c.written)...)
		if holds(t, s, c.written); s.Conflicts() != 1 || !strings.Contains(s.Steps[0].Conflict, c.reason) {
			t.Errorf("%v: %q, want %q", c.edit, s.Steps[0].Conflict, c.reason)
		}
		kept, err := s.Keep(0)
		if (err != nil) != (c.ifKept == "") {
			t.Errorf("keeping %v: %v", c.edit, err)
		} else if err == nil {
			if holds(t, kept, c.ifKept); must(kept.Undo()).Conflicts() != 1 {
				t.Errorf("undo did not bring back the conflict of %v", c.edit)
			}
		}
		if s.Drop(0).Conflicts() != 0 {
			t.Errorf("%v outlived its drop", c.edit)
		}
	}
}

func TestAnotherLineageIsAConflict(t *testing.T) {
	s := staged(t, forget("t.a"))
	if err := os.WriteFile(s.Session.InputPath("terraform.tfstate"), []byte(strings.Replace(string(s.Stored), `"lineage":"l"`, `"lineage":"m"`, 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	if s = must(s.Reload(t.Context())); !strings.Contains(s.Steps[0].Conflict, "lineage") {
		t.Fatalf("%+v", s.Steps)
	}
	holds(t, must(s.Keep(0)), "b=2")
}

func TestAnEditOfDependenciesAloneMeetsItsObject(t *testing.T) {
	s := staged(t)
	o := s.Working.Objects()[0]
	patch, _, err := op.NewPatch(s.Working, o.Ref(), []byte(strings.Replace(string(o.JSON()), "{", `{"dependencies":["t.b"],`, 1)), s.Secrets)
	if s = afterWrite(t, must(s.Add(Step{Ops: []op.Op{must(patch, err)}})), "a=5", "b=2"); s.Conflicts() != 1 {
		t.Errorf("%+v", s.Steps)
	}
}

func TestAKeptPatchLeavesTheOtherWritersAttribute(t *testing.T) {
	s := staged(t)
	o := s.Working.Objects()[0]
	patch, _, err := op.NewPatch(s.Working, o.Ref(), []byte(strings.Replace(string(o.JSON()), `"size":1`, `"size":8`, 1)), s.Secrets)
	s = must(afterWrite(t, must(s.Add(Step{Ops: []op.Op{must(patch, err)}})), "a=5", "b=2").Keep(0))
	if holds(t, s, "a=5 b=2"); !strings.Contains(string(s.Working.Objects()[0].JSON()), `"size":8`) {
		t.Error(string(s.Working.Bytes()))
	}
	if _, err := s.SaveScript("m.hcl"); err == nil || !strings.Contains(err.Error(), "a script cannot state") {
		t.Error(err)
	}
}

func TestSavedScriptMakesTheSameStateWithoutSecrets(t *testing.T) {
	s := staged(t, move("t.*", `t.x${1}["${.id}"]`), set("t.xa", "password", "new-password"), set("t.xb", "note", "old-password"), set("t.xa", "note", "-${it's}"),
		op.Taint{Addresses: []string{"t.xa"}}, op.ReplaceProvider{From: "hashicorp/t", To: "t.west", Addresses: []string{"t.xb"}}, forget("output.o"))
	s = must(s.Add(Step{Ops: []op.Op{set("t.xb", "id", "typed-unseen")}, Secret: "typed-unseen"}))
	inputs := must(s.SaveScript("m.hcl"))
	text := must(os.ReadFile(s.Session.InputPath("m.hcl")))
	if len(inputs) != 3 || strings.Contains(string(text), "-password") || strings.Contains(string(text), "unseen") {
		t.Fatalf("%v\n%s", inputs, text)
	}
	reader := script.Reader{Env: []string{inputs[0].Variable + "=new-password", inputs[1].Variable + "=old-password", inputs[2].Variable + "=typed-unseen"}}
	draft := must(s.DraftOfBase())
	for _, action := range must(reader.Parse("m.hcl", text)).Actions {
		if err := draft.Apply(action.Ops...); err != nil {
			t.Fatal(err)
		}
	}
	if got := must(draft.Editor.Bytes()); string(got) != string(s.Working.Bytes()) {
		t.Errorf("the script makes\n%s\nnot\n%s", got, s.Working.Bytes())
	}
	if _, err := s.SaveScript("m.hcl"); err == nil {
		t.Error("a file was replaced")
	}
	if id := afterWrite(t, s, "a=1", "b=2", "c=3").Secrets.For(s.Working.Objects()[1]).ID(); id == "typed-unseen" {
		t.Error("a typed secret shows after a reload")
	}
}

func TestASecretStaysConcealedInAnotherWorkspace(t *testing.T) {
	s := must(staged(t).Add(Step{Ops: []op.Op{set("t.a", "note", "typed-unseen")}, Secret: "typed-unseen"}))
	if next := must(s.Switch(t.Context(), "default")); strings.Contains(string(next.Secrets.For(s.Working.Objects()[0]).Attributes()), "unseen") {
		t.Error("the secret is forgotten")
	}
}

func TestSavedScriptHoldsLinesAndNoSecretThatFillsAnEmptyMark(t *testing.T) {
	s := staged(t)
	marked := strings.Replace(string(s.Stored), `"attributes":{"id":"id-a","note":"1"`, `"sensitive_attributes":[[{"type":"get_attr","value":"note"}]],"attributes":{"id":"id-a","note":""`, 1)
	if err := os.WriteFile(s.Session.InputPath("terraform.tfstate"), []byte(marked), 0o600); err != nil {
		t.Fatal(err)
	}
	s = must(must(s.Reload(t.Context())).Add(Step{Ops: []op.Op{set("t.a", "note", "edited-unseen"), set("t.b", "note", "two\nlines\n")}}))
	inputs := must(s.SaveScript("m.hcl"))
	text := must(os.ReadFile(s.Session.InputPath("m.hcl")))
	if len(inputs) != 1 || strings.Contains(string(text), "unseen") {
		t.Fatalf("%v\n%s", inputs, text)
	}
	draft, reader := must(s.DraftOfBase()), script.Reader{Env: []string{inputs[0].Variable + "=edited-unseen"}}
	for _, action := range must(reader.Parse("m.hcl", text)).Actions {
		if err := draft.Apply(action.Ops...); err != nil {
			t.Fatal(err)
		}
	}
	if got := must(draft.Editor.Bytes()); string(got) != string(s.Working.Bytes()) {
		t.Errorf("the script makes\n%s\nnot\n%s", got, s.Working.Bytes())
	}
}

func TestBlocks(t *testing.T) {
	for _, c := range []struct {
		edits []op.Op
		want  string
	}{
		{[]op.Op{move("t.a", "t.c"), forget("t.b")}, "to   = t.c\n}\n\nremoved {\n  from = t.b"},
		{[]op.Op{set("t.a", "note", "9")}, "cannot state this edit: op.Set"},
		{[]op.Op{move("t.a", "t.c"), move("t.b", "t.a")}, "cannot swap or shift"},
		{[]op.Op{forget("t.a"), move("t.b", "t.a")}, "no order"},
		{[]op.Op{move("t.a", "t.c"), forget("t.c")}, "no order"},
		{[]op.Op{move("t.a", "t.c"), forget("t.*")}, "no order"},
		{[]op.Op{forget("output.o")}, "You can commit instead"},
	} {
		blocks, _, err := staged(t, c.edits...).Blocks()
		if got := fmt.Sprint(string(tfconfig.Render(blocks...)), err); !strings.Contains(got, c.want) {
			t.Errorf("%v: %s", c.edits, got)
		}
	}
}
