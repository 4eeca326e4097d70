package e2e

import (
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func TestTUIHistoryMasksAndUndoes(t *testing.T) {
	t.Parallel()
	const secret, other = "hunter2-of-production", "hunter2-of-staging"
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": `resource "terraform_data" "db" { input = sensitive("` + secret + `") }`})
	p.Init()
	p.MustRun("apply", "-auto-approve")
	p.Write("other.tfstate", strings.ReplaceAll(p.Read("terraform.tfstate"), secret, other))
	p.MustSurgeon("bump", "--state", "other.tfstate", "--yes")
	p.MustSurgeon("push", "other.tfstate", "--yes", "--verify=off", "--discard=terraform_data.db")
	expect(t, p.Run("plan", "-detailed-exitcode"), 2)
	term := p.TUI()
	term.Press("H")
	term.See("SERIAL", "committed", "push other.tfstate", "u undo")
	term.Press("\r")
	term.See("─ Transaction", "input", "(sensitive")
	term.Press("u")
	commitReviewed(term, "Verified")
	p.MustRun("plan", "-detailed-exitcode")

	term.Press("H")
	term.See("tui: undo", "undone")
	term.Press("j", "u")
	term.See("has been undone already")
	if strings.Contains(term.Output(), "hunter2") {
		t.Error("the secret was shown")
	}
}

func TestTUIHistoryShowsFiles(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": `resource "terraform_data" "a" {}`})
	p.Init()
	p.MustRun("apply", "-auto-approve")
	p.Write("main.tf", `resource "terraform_data" "b" {}`)
	p.MustSurgeon("mv", "terraform_data.a", "terraform_data.b", "--emit", "--yes", "--verify=off")
	term := p.TUI()
	term.Press("H", "\r")
	term.See(".tf (create):", "+ moved {", "U undo, keep files")
}

func TestTUIReadOnlyOffersNoRepairAndNoUndo(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "terraform", map[string]string{"s.tfstate": damagedText(t, "dangling-deps.tfstate")})
	p.MustSurgeon("rm", spare, "--state", "s.tfstate", "--yes")
	before := p.Read("s.tfstate")
	term := openDoctor(p, append([]string{"--read-only"}, bareState...), "dangling-dependency")
	term.Press("c")
	term.See("Nothing is repaired under --read-only")
	term.SeeNo("c repair")
	term.SeeNo("[x]")
	term.Press("\x1b")
	term.SeeNo("─ Doctor")
	term.Press("H", "u")
	term.See("committed", "Nothing is undone under --read-only")
	term.SeeNo("u undo")
	term.Press("q")
	if term.Exit(0); p.Read("s.tfstate") != before {
		t.Error("the state was written")
	}
}
