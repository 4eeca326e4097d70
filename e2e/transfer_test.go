package e2e

import (
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func TestSplitARootModuleAndUndo(t *testing.T) {
	t.Parallel()
	const (
		network = `resource "terraform_data" "network" { input = "10.0.0.0/16" }` + "\n"
		servers = `
resource "terraform_data" "db" { input = "db" }
resource "terraform_data" "web" {
  count = 2
  input = terraform_data.db.id
}
`
		whole = network + `
module "apps" {
  source     = "./apps"
  depends_on = [terraform_data.network]
}`
	)
	infra := appliedProject(t, "terraform", map[string]string{"main.tf": whole, "apps/main.tf": servers})
	apps := testenv.NewProject(t, "terraform", map[string]string{"main.tf": servers})
	apps.Init()
	before := infra.Read("terraform.tfstate")
	split := []string{"mv", "module.apps", ".", "--to", apps.Dir, "--yes"}

	// While the source still declares them, it would create them again.
	expect(t, infra.Surgeon(split...), 2, "module.apps.terraform_data.db")
	expect(t, infra.Surgeon(append(split, "--to-workspace", "typo")...), 1, "typo")
	if infra.Read("terraform.tfstate") != before {
		t.Fatal("a refused split changed the source")
	}

	infra.Write("main.tf", network)
	got := infra.Surgeon(append(split, "--verify=clean")...)
	expect(t, got, 0, "module.apps.terraform_data.db (moves) on terraform_data.network (stays)", "this creates one")
	if strings.Count(got.Stdout, "Verified") != 2 {
		t.Errorf("want both sides verified:\n%s", got)
	}
	t.Log(got.Stdout)
	if state := apps.Read("terraform.tfstate"); !strings.Contains(state, `"terraform_data.db"`) || strings.Contains(state, "network") || strings.Contains(state, "module.apps") {
		t.Errorf("the dependencies did not follow:\n%s", state)
	}
	infra.MustRun("plan", "-detailed-exitcode")
	apps.MustRun("plan", "-detailed-exitcode")

	expect(t, infra.Surgeon("undo", "--yes"), 0, "Written")
	infra.Write("main.tf", whole)
	infra.MustRun("plan", "-detailed-exitcode")
	if left := apps.MustRun("state", "list").Stdout; left != "" {
		t.Errorf("the undo left %s", left)
	}
}
