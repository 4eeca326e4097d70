package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/emulator"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// inputBlocks declares a terraform_data for each NAME=INPUT.
func inputBlocks(resources ...string) (config string) {
	for _, resource := range resources {
		name, input, _ := strings.Cut(resource, "=")
		config += `resource "terraform_data" "` + name + `" { input = "` + input + `" }` + "\n"
	}
	return config
}

// refactored has applied one configuration, and now holds another.
func refactored(t *testing.T, applied, now string) *testenv.Project {
	t.Parallel()
	p := appliedProject(t, "terraform", map[string]string{"main.tf": applied})
	p.Write("main.tf", now)
	return p
}

func searchFor(term *testenv.Terminal, text string) { term.Press("/", text, emulator.Enter) }

func stageRename(term *testenv.Terminal, from, to string) {
	searchFor(term, "terraform_data."+from)
	term.Press("m", emulator.CtrlU, "terraform_data."+to, emulator.Enter)
	term.See("Staged: move terraform_data." + from + " to terraform_data." + to)
}

// verifyAndWrite starts on a review that shows its change.
func verifyAndWrite(term *testenv.Terminal) {
	term.See("v verify")
	term.Press("c")
	term.See("Write this?", "Verified")
	term.Press("y")
	term.See("Written as transaction")
}

func plansNothing(p *testenv.Project) { p.MustRun("plan", "-detailed-exitcode") }

func sameState(t *testing.T, p *testenv.Project, before string) {
	t.Helper()
	if p.Read("terraform.tfstate") != before {
		t.Error("the state was written")
	}
}

func TestTUIRenamesVerifiesCommitsAndIsUndone(t *testing.T) {
	old := inputBlocks("db=1", "web=2")
	p := refactored(t, old, inputBlocks("db=1", "frontend=2"))
	term := p.TUI()
	searchFor(term, "web")
	term.Press("m")
	term.See("tab:  terraform_data.frontend")
	term.Press(emulator.CtrlU, "terraform_data.db")
	term.See("! ", "terraform_data.db")
	term.Press(emulator.Enter)
	term.See("Not staged.")
	term.Press(emulator.CtrlU, "terraform_data.f", emulator.Tab)
	term.See("terraform_data.web -> terraform_data.frontend")
	term.Press(emulator.Enter, "u")
	term.See("No longer staged: move")
	term.Press(emulator.CtrlR, "c")
	term.See("Review 1 staged edit", "terraform_data.frontend", "v verify")
	term.Press("v")
	term.See("r try again")
	term.Press("c")
	term.See("Write this?", "Verified")
	term.Press("y")
	term.See("Written as transaction")
	term.Press("q")
	term.Exit(0)
	plansNothing(p)
	expect(t, p.Surgeon("history"), 0, "tui: move terraform_data.web to terraform_data.frontend")
	p.Write("main.tf", old)
	p.MustSurgeon("undo", "--yes")
	plansNothing(p)
}

func TestTUIMovesMarkedObjectsByPattern(t *testing.T) {
	p := refactored(t, inputBlocks("db=1", "web_a=x", "web_b=y"), inputBlocks("db=1")+`resource "terraform_data" "web" {
  for_each = { a = "x", b = "y" }
  input    = each.value
}`)
	term := p.TUI()
	searchFor(term, "web_")
	term.Press("*", "m")
	term.See("from terraform_data.web_*")
	term.Press(emulator.CtrlU, `terraform_data.web["$1"]`)
	term.See("Moves 2 objects", `terraform_data.web_b -> terraform_data.web["b"]`)
	term.Press(emulator.Enter, "c")
	verifyAndWrite(term)
	plansNothing(p)
}

func TestTUIWritesNothingAfterAFailedVerification(t *testing.T) {
	p := refactored(t, inputBlocks("web=1"), inputBlocks("web=1"))
	before, term := p.Read("terraform.tfstate"), p.TUI()
	stageRename(term, "web", "typo")
	term.Press("c")
	term.See("v verify")
	term.Press("c")
	term.See("r try again", "terraform_data.typo", "destroy")
	term.Press("c", "y")
	term.Press("c")
	term.See("The verdict forbids the write")
	term.Press("q")
	term.See("Quit?", "This discards 1 staged edit")
	term.Press("n")
	term.SeeNo("Quit?")
	term.Press("q", "y")
	term.Exit(0)
	sameState(t, p, before)
}

func TestTUIReadsOnlyTheAffectedObjectsOnRequest(t *testing.T) {
	const other = `resource "null_resource" "other" {}` + "\n"
	p := refactored(t, other+inputBlocks("web=1"), other+inputBlocks("app=1"))
	term := p.TUI()
	stageRename(term, "web", "app")
	term.Press("c")
	term.See("v verify")
	term.Press("p")
	term.See("affected")
	term.Press("G", emulator.Enter)
	term.See("Verified", "unread")
}

func TestTUICancelsAVerification(t *testing.T) {
	p := refactored(t, inputBlocks("web=1"), inputBlocks("app=1"))
	dir := t.TempDir()
	slow, hold := filepath.Join(dir, "terraform"), filepath.Join(dir, "hold")
	for path, text := range map[string]string{hold: "", slow: "#!/bin/sh\nif [ \"$1\" = plan ] && [ -e '" + hold + "' ]; then\n" +
		`echo '{"type":"refresh_start","@message":"terraform_data.held: Refreshing state...","hook":{"resource":{"addr":"terraform_data.held"}}}'` +
		"\nexec sleep 600\nfi\nexec '" + p.Tool + "' \"$@\"\n"} {
		if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	before, term := p.Read("terraform.tfstate"), p.TUI("--terraform", slow)
	stageRename(term, "web", "app")
	term.Press("c")
	term.See("v verify")
	term.Press("c")
	term.See("Verifying", "terraform_data.held")
	term.Press(emulator.Esc)
	term.See("Cancelled. Nothing was written.", "v verify")
	sameState(t, p, before)
	if err := os.Remove(hold); err != nil {
		t.Fatal(err)
	}
	verifyAndWrite(term)
	plansNothing(p)
}

// Terraform's apply would fail here if browsing or reviewing held the lock.
func TestTUIReplaysOnAConcurrentWrite(t *testing.T) {
	p := refactored(t, inputBlocks("web=1"), inputBlocks("web=1", "theirs=2"))
	term := p.TUI()
	stageRename(term, "web", "app")
	p.MustRun("apply", "-auto-approve")
	p.Write("main.tf", inputBlocks("app=1", "theirs=2"))
	term.Press("c")
	term.See("the state changed meanwhile", "v verify")
	term.Press("c")
	term.See("Write this?")
	p.Write("main.tf", inputBlocks("web=1", "theirs=3"))
	p.MustRun("apply", "-auto-approve")
	p.Write("main.tf", inputBlocks("app=1", "theirs=3"))
	term.Press("y")
	term.See("Not written: the state changed meanwhile")
	verifyAndWrite(term)
	plansNothing(p)
}

func TestTUIShowsConflictsWithAConcurrentWrite(t *testing.T) {
	p := refactored(t, inputBlocks("db=1", "web=2"), inputBlocks("web=3"))
	term := p.TUI()
	stageRename(term, "web", "app")
	stageRename(term, "db", "store")
	p.MustRun("apply", "-auto-approve")
	p.Write("main.tf", inputBlocks("app=3"))
	term.Press("c")
	term.See("Staged edits", "2 conflicts", "terraform_data.web changed after this was staged")
	term.Press(emulator.Enter)
	term.See("Kept: move terraform_data.web", "1 conflict")
	term.Press(emulator.Esc, "c")
	term.See("Keep or drop each conflict first", "CONFLICT move terraform_data.db")
	term.Press("d", "c")
	verifyAndWrite(term)
	plansNothing(p)
}

func TestTUIRetriesACommitThatALockRefused(t *testing.T) {
	p := refactored(t, inputBlocks("web=1"), inputBlocks("app=1"))
	before, term := p.Read("terraform.tfstate"), p.TUI()
	stageRename(term, "web", "app")
	term.Press("c")
	term.See("v verify")
	term.Press("c")
	term.See("Write this?")
	apply := testenv.StartTerminal(t, p.Command("apply", "-no-color", "-input=true"))
	apply.See("Enter a value")
	term.Press("y")
	term.See("Error:", "OperationTypeApply", "c commit")
	if strings.Contains(term.Screen(), "--lock-timeout") {
		t.Errorf("the advice is a flag that the TUI does not have:\n%s", term.Screen())
	}
	sameState(t, p, before)
	apply.Press("no", emulator.Enter)
	apply.Exit(1)
	term.Press("c", "y")
	term.See("Written as transaction")
	plansNothing(p)
}

func TestTUIReadOnlyStagesNothing(t *testing.T) {
	p := refactored(t, inputBlocks("web=1"), inputBlocks("web=1"))
	before, term := p.Read("terraform.tfstate"), p.TUI("--read-only")
	searchFor(term, "web")
	term.Press("d", "t", "m", "p", "E", emulator.Tab, "e", "s", "c", "y", "q")
	term.Exit(0)
	if output := term.Output(); strings.Contains(output, "taged") || strings.Contains(output, "forget") {
		t.Errorf("an edit was offered or made:\n%s", output)
	}
	sameState(t, p, before)
}

func TestTUIVerifiesTheConfigurationAsItIsNow(t *testing.T) {
	p := refactored(t, inputBlocks("web=old"), inputBlocks("web=old"))
	term := p.TUI()
	searchFor(term, "web")
	term.Press(emulator.Tab, "G", "e")
	term.See("Set triggers_replace of", "> null")
	term.Press(emulator.CtrlU, emulator.Tab, "v2", emulator.Enter, "c")
	term.See("v verify")
	p.Write("main.tf", "resource \"terraform_data\" \"web\" {\n  input = \"old\"\n  triggers_replace = \"v2\"\n}\n")
	verifyAndWrite(term)
	plansNothing(p)
}
