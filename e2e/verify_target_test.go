package e2e

import (
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func TestVerifyRefusesATargetThatSelectsNothing(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "terraform", map[string]string{
		"main.tf": `
resource "terraform_data" "web" { count = 1 }
module "m" { source = "./m" }`,
		"m/main.tf": `
data "terraform_remote_state" "d" {
  backend = "local"
  config  = { path = "${path.module}/other.tfstate" }
}`,
		"m/other.tfstate": `{"version":4,"serial":1,"lineage":"l"}`,
	})
	p.Init()
	expect(t, p.Surgeon("verify", "--target", "terraform_data.web"), 2, "terraform_data.web[0]")
	p.MustRun("apply", "-auto-approve")
	expect(t, p.Surgeon("verify", "--target", "terraform_data.web[0]", "--target", "module.m"), 0, "No changes")
	expect(t, p.Surgeon("verify", "--target", "terraform_data.web", "--target", "terraform_data.wbe"), 1, "--target terraform_data.wbe selects no object")
	expect(t, p.Surgeon("verify", ".", "--target", "terraform_data.web[1]"), 1, "selects no object")
}
