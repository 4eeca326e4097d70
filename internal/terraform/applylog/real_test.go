package applylog

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func TestParseReadsRealApplies(t *testing.T) {
	t.Parallel()
	const config = `
variable "round" {}
resource "terraform_data" "a" {
  for_each         = toset(["k [1]"])
  triggers_replace = var.round
  lifecycle { create_before_destroy = true }
}
resource "terraform_data" "fails" {
  count = var.round - 1
  provisioner "local-exec" { command = "exit 1" }
}
resource "terraform_data" "later" {
  triggers_replace = var.round
}
output "ids" { value = "${terraform_data.a["k [1]"].id} ${terraform_data.later.id}" }
`
	for _, tool := range []string{"terraform", "tofu"} {
		for _, format := range []string{"-json", "-input=false"} {
			t.Run(tool+format, func(t *testing.T) {
				t.Parallel()
				p := testenv.NewProject(t, tool, map[string]string{"main.tf": config})
				var text string
				var ids []string
				for _, round := range []string{"1", "2"} {
					result := p.Run("apply", "-auto-approve", format, "-var", "round="+round)
					text += result.Stdout + result.Stderr
					ids = append(ids, strings.Fields(p.MustRun("output", "-raw", "ids").Stdout)...)
				}
				log, err := Parse([]byte(text))
				if err != nil || len(ids) != 4 {
					t.Fatal(err, ids)
				}
				want := []string{
					`terraform_data.a["k [1]"] #0 completed id=` + ids[0] + " stored destroyed",
					`terraform_data.a["k [1]"] #1 completed id=` + ids[2],
					"terraform_data.fails[0] #0 failed =",
					"terraform_data.later #0 completed id=" + ids[1] + " stored destroyed",
					"terraform_data.later #1 completed id=" + ids[3],
				}
				if diff := cmp.Diff(want, summary(log)); diff != "" {
					t.Errorf("%s\n%s", diff, text)
				}
				planned := map[string]Intent{}
				for addr, intent := range log.Planned {
					planned[addr.String()] = intent
				}
				wantPlanned := map[string]Intent{`terraform_data.a["k [1]"]`: Replace, "terraform_data.fails[0]": Create, "terraform_data.later": Replace}
				if diff := cmp.Diff(wantPlanned, planned); diff != "" || !log.WholePlan {
					t.Errorf("the plan of the apply that failed (whole: %v):\n%s\n%s", log.WholePlan, diff, text)
				}
			})
		}
	}
}
