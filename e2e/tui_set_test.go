package e2e

import (
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/emulator"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func TestTUISearchesASetAndMovesAnObjectWithinIt(t *testing.T) {
	t.Parallel()
	const vault = `resource "terraform_data" "vault" { input = sensitive("hunter2-of-production") }` + "\n"
	p := testenv.NewProject(t, "terraform", map[string]string{
		"live/app/main.tf":    inputBlocks("web=nginx", "db=postgres") + vault,
		"live/data/main.tf":   inputBlocks("cache=redis"),
		"live/broken.tfstate": `{"version": 4, "serial": 3, "lineage": "x", "resou`,
	})
	for _, dir := range []string{"-chdir=live/app", "-chdir=live/data"} {
		p.MustRun(dir, "init")
		p.MustRun(dir, "apply", "-auto-approve")
	}
	expect(t, p.Surgeon("list", "--states", "live/**", "--where", "input=postgres"), 1, "terraform_data.db")
	p.Write("live/app/main.tf", inputBlocks("web=nginx")+vault)
	p.Write("live/data/main.tf", inputBlocks("cache=redis", "main=postgres"))

	term := testenv.StartTerminal(t, p.SurgeonCommand("tui", "--states", "live/**"))
	term.See("3 states · 4 objects · 1 cannot be read", "live/app", "3 objects")
	term.Press("data", emulator.Enter)
	term.See("terraform_data.cache", "S states")
	term.Press("t")
	term.See("1 staged")

	term.Press("F", "hunter2", emulator.Enter)
	term.See("0 found. Searched 2 of 3 states.", "Not searched, and listed last: live/broken.tfstate")
	term.Press("/", "postgres", emulator.Enter)
	term.See("1 found in 1 state. Searched 2 of 3 states.", "terraform_data.db")
	term.Press(emulator.Enter)
	term.See("Switch to live/app?", "This discards 1 staged edit.")
	term.Press("y")
	term.See("terraform_data.web")

	fromMenu(term, "o", "─ Move terraform_data.db to")
	term.Press("data", emulator.Enter, emulator.CtrlU, "terraform_data.main", emulator.Enter)
	verifyAndWrite(term)
	p.MustRun("-chdir=live/app", "plan", "-detailed-exitcode")
	p.MustRun("-chdir=live/data", "plan", "-detailed-exitcode")
	term.Press("S")
	term.Until("both counts are new", func(screen string) bool { return strings.Count(screen, "2 objects") == 2 })

	p.Write("live/app/main.tf", inputBlocks("web=nginx", "db=postgres")+vault)
	p.Write("live/data/main.tf", inputBlocks("cache=redis"))
	term.Press(emulator.Enter, "H", "u")
	verifyAndWrite(term)
	expect(t, p.Surgeon("list", "--states", "live/{app,data}", "--where", "input=postgres"), 0, "live/app\tterraform_data.db")
	if strings.Contains(term.Output(), "of-production") {
		t.Error("the secret was shown")
	}
}

func TestTUIRestoresFromATimelineAndUndoesAVersion(t *testing.T) {
	t.Parallel()
	moto := testenv.StartMoto(t)
	moto.Python(t, versionedBucket)
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": `terraform {
  backend "s3" {
    bucket         = "states"
    key            = "k"
    use_path_style = true
    use_lockfile   = true
  }
}
resource "terraform_data" "db" { input = sensitive("hunter2-of-production") }
` + inputBlocks("cache=redis", "web=nginx")})
	p.Env = append(p.Env, moto.Env()...)
	p.Init()
	p.MustRun("apply", "-auto-approve")
	p.MustRun("state", "rm", "terraform_data.db")
	p.MustRun("state", "rm", "terraform_data.cache")

	reader := p.TUI("--read-only")
	reader.Press("T", "/", "terraform_data.db", emulator.Enter, "R")
	reader.See("terraform_data.db went", "Nothing is restored under --read-only")
	reader.SeeNo("R restore")

	term := p.TUI()
	term.Press("H")
	term.See("version:", "- terraform_data.cache", "u undo")
	term.Press("u")
	verifyAndWrite(term)

	term.Press("T", "/")
	term.See("Gone, the latest first: terraform_data.db")
	term.Press("terraform_data.d", emulator.Tab, emulator.Enter)
	term.See("terraform_data.db went", "appeared")
	term.Press(emulator.Enter)
	term.See("Serial ", "input", "(sensitive")
	term.Press("R")
	verifyAndWrite(term)
	plansNothing(p)
	if strings.Contains(term.Output(), "hunter2") {
		t.Error("the secret was shown")
	}
}
