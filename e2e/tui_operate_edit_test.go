package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/emulator"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

const stateToOperateOn = `{"version":4,"terraform_version":"1.5.7","serial":1,"lineage":"l","outputs":{},"resources":[
{"mode":"managed","type":"t","name":"db","provider":"provider[\"registry.terraform.io/hashicorp/t\"]","instances":[
{"schema_version":0,"attributes":{"a_size":1,"id":"live","password":"old-password"}},{"deposed":"0000aaaa","schema_version":0,"attributes":{"id":"gone"}}]},
{"mode":"managed","type":"t","name":"web","provider":"provider[\"registry.terraform.io/hashicorp/t\"]","instances":[{"schema_version":0,"attributes":{"id":"w","note":"first"}}]}]}`

func bareStateProject(t *testing.T) *testenv.Project {
	t.Parallel()
	return testenv.NewProject(t, "terraform", map[string]string{"bare.tfstate": stateToOperateOn})
}

func writeUnverified(term *testenv.Terminal) {
	term.Press("c")
	term.See("v verify")
	term.Press("c")
	term.See("Write this?", "Not verified")
	term.Press("y")
	term.See("Written as transaction")
}

func TestTUIStagesEachKindOfEdit(t *testing.T) {
	p := bareStateProject(t)
	term := p.TUI("--state", "bare.tfstate")
	searchFor(term, "t.web")
	term.Press("t", "t")
	term.See("Staged: untaint t.web")
	term.Press("t", "p", "t.west")
	term.See("Binds 1 object", `t"].west`)
	term.Press(emulator.Enter)
	searchFor(term, "gone")
	term.Press("d")
	term.See("the real object stays", "0000aaaa")
	searchFor(term, "t.db")
	term.Press(emulator.Tab, "G", "e")
	term.See("Set password of t.db", "This is a secret")
	term.Press(emulator.Enter)
	term.See("type the new secret")
	term.Press("new-password", emulator.Enter, "k", "k", "e")
	term.See("Set a_size of t.db", "> 1")
	term.Press("x", emulator.Enter)
	term.See("stops being JSON")
	term.Press(emulator.Backspace, "2", emulator.Enter, "s")
	term.See("7 staged", "set password of t.db")
	term.Press("b")
	term.See("blocks cannot state this edit: taint t.web")
	term.Press(emulator.Esc)
	writeUnverified(term)
	expect(t, p.Surgeon("pull", "--state", "bare.tfstate"), 0, `"new-password"`, `"a_size":12`, "tainted", `].west`, `"live"`, `"serial":2`)
	if strings.Contains(p.Read("bare.tfstate"), "gone") {
		t.Error("the deposed object stayed")
	}
	if shown := term.Output() + p.MustSurgeon("history", "--json", "--state", "bare.tfstate").Stdout; strings.Contains(shown, "-password") {
		t.Errorf("a secret shows:\n%s", shown)
	}
}

func editorFiles(p *testenv.Project) []string {
	found, _ := filepath.Glob(filepath.Join(testenv.Getenv(p.Env, "TFSURGEON_HOME"), "edits", "*", "*"))
	return found
}

func TestTUIEditsOneAttributeInTheEditor(t *testing.T) {
	p := bareStateProject(t)
	p.Write("editor.sh", `echo "after $(cat "$1")" >>"$1"`)
	p.Env = append(p.Env, "VISUAL=", "EDITOR=sh editor.sh")
	term := p.TUI("--state", "bare.tfstate")
	searchFor(term, "t.web")
	term.Press(emulator.Tab, "G", "E")
	term.See("Staged: set note of t.web")
	writeUnverified(term)
	if want := strings.NewReplacer("first", `first\nafter first`, `"serial":1`, `"serial":2`).Replace(stateToOperateOn); p.Read("bare.tfstate") != want {
		t.Error(p.Read("bare.tfstate"))
	}
}

func TestTUIDatesAFindingThatAStagedEditMayCure(t *testing.T) {
	p := bareStateProject(t)
	p.MustSurgeon("taint", "t.web", "--state", "bare.tfstate", "--yes")
	term := p.TUI("--state", "bare.tfstate")
	searchFor(term, "t.web")
	term.Press("t")
	term.See("Staged: untaint t.web", "Before the staged edits")
}

func TestTUIKeepsRefusedTextFromTheEditor(t *testing.T) {
	p := bareStateProject(t)
	// The first run spoils the text, and the second mends it.
	p.Write("editor.sh", `if grep -q second "$1"; then from='second"!' to='second"'; else from='first"' to='second"!'; fi
echo "editor is waiting"; read -r _
sed "s/$from/$to/" "$1" > "$1.new" && mv "$1.new" "$1"`)
	p.Env = append(p.Env, "VISUAL=", "EDITOR=sh editor.sh")
	term := p.TUI("--state", "bare.tfstate")
	searchFor(term, "t.web")
	term.Press("E")
	term.See("editor is waiting")
	term.Press(emulator.Enter)
	term.See("Not staged", "the text is not JSON", "It is kept")
	if kept := editorFiles(p); len(kept) != 1 || !strings.Contains(fileText(t, kept[0]), "second") {
		t.Fatalf("kept: %v", kept)
	} else if info, err := os.Stat(kept[0]); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("%v: %v", info, err)
	}
	term.Press("e")
	// The first run's words are still on the screen, before the second has the terminal.
	term.Until("the second run", func(screen string) bool { return strings.Count(screen, "editor is waiting") == 2 })
	term.Press(emulator.Enter)
	term.See("Staged: edit t.web")
	if left := editorFiles(p); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
	writeUnverified(term)
	term.Press("q")
	term.Exit(0)
	if want := strings.NewReplacer("first", "second", `"serial":1`, `"serial":2`).Replace(stateToOperateOn); p.Read("bare.tfstate") != want {
		t.Error(p.Read("bare.tfstate"))
	}
}

func stageRenameAndForget(t *testing.T) (*testenv.Project, *testenv.Terminal) {
	p := refactored(t, inputBlocks("db=1", "web=2"), inputBlocks("app=2"))
	term := p.TUI()
	stageRename(term, "web", "app")
	searchFor(term, "terraform_data.db")
	term.Press("d")
	term.See("2 staged")
	return p, term
}

func TestTUISavesAScriptThatRuns(t *testing.T) {
	p, term := stageRenameAndForget(t)
	before := p.Read("terraform.tfstate")
	term.Press("s", "w", emulator.Enter)
	term.See("tfsurgeon run migration.hcl")
	term.Press(emulator.Esc, "w", emulator.Enter)
	term.See("migration.hcl exists")
	sameState(t, p, before)
	p.MustSurgeon("run", "migration.hcl", "--yes")
	plansNothing(p)
}

func TestTUISavesBlocksThatPlan(t *testing.T) {
	p, term := stageRenameAndForget(t)
	before := p.Read("terraform.tfstate")
	term.Press("c")
	term.See("b blocks")
	term.Press("b", emulator.Enter)
	term.See("Review blocks", "moved.tf (create)")
	verifyAndWrite(term)
	sameState(t, p, before)
	expect(t, p.Run("plan", "-no-color"), 0, "has moved to terraform_data.app", "will no longer be managed", "0 to add, 0 to change, 0 to destroy")
}
