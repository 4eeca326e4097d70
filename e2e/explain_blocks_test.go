package e2e

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

const explainNested = `
resource "tls_private_key" "k" { algorithm = "ED25519" }
resource "tls_cert_request" "static" {
  private_key_pem = tls_private_key.k.private_key_pem
  subject { common_name = terraform_data.source.id }
}
resource "tls_cert_request" "dynamic" {
  private_key_pem = tls_private_key.k.private_key_pem
  dynamic "subject" {
    for_each = [1]
    content { common_name = terraform_data.source.id }
  }
}
resource "tls_cert_request" "edited" {
  private_key_pem = tls_private_key.k.private_key_pem
  subject { common_name = "before" }
}
resource "terraform_data" "source" { triggers_replace = "before" }
resource "terraform_data" "tainted" { triggers_replace = "before" }
resource "terraform_data" "triggered" {
  lifecycle { replace_triggered_by = [terraform_data.source] }
}
output "plain" { value = "before" }
output "named" { value = { password = "quiet-named-before" } }
output "hidden" {
  value     = "quiet-hidden-before"
  sensitive = true
}
`

func TestExplainImportRemovedAndNestedBlocks(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": explainNested + `
resource "terraform_data" "forgotten" {}
resource "terraform_data" "destroyed" {}
resource "terraform_data" "from" { triggers_replace = 1 }
output "unmarked" {
  value     = "quiet-unmarked"
  sensitive = true
}
`})
	p.Init()
	p.MustRun("apply", "-auto-approve")
	p.MustRun("taint", "terraform_data.tainted")
	p.Write("main.tf", strings.ReplaceAll(explainNested, "before", "after")+`
output "unmarked" { value = "quiet-unmarked" }
output "added" { value = terraform_data.source.id }
resource "terraform_data" "to" { triggers_replace = 2 }
moved {
  from = terraform_data.from
  to   = terraform_data.to
}
removed {
  from = terraform_data.forgotten
  lifecycle { destroy = false }
}
removed {
  from = terraform_data.destroyed
  lifecycle { destroy = true }
}
resource "random_integer" "n" {
  for_each = { fits = 9, differs = 10 }
  min      = 1
  max      = each.value
}
import {
  for_each = toset(["fits", "differs"])
  to       = random_integer.n[each.key]
  id       = "5,1,9"
}
`)
	got := p.Surgeon("explain", "--json")
	objects, summaries := explained(t, got)
	if diff := cmp.Diff(map[string]string{
		`random_integer.n["fits"]`:    "import imported",
		`random_integer.n["differs"]`: "replace imported configuration forces-replacement",
		"terraform_data.forgotten":    "forget forgotten",
		"terraform_data.destroyed":    "destroy removed",
		"terraform_data.source":       "replace configuration forces-replacement",
		"terraform_data.tainted":      "replace tainted configuration",
		"terraform_data.to":           "replace moved terraform_data.from configuration forces-replacement",
		"terraform_data.triggered":    "replace triggered terraform_data.source",
		"tls_cert_request.static":     "replace follows terraform_data.source forces-replacement",
		"tls_cert_request.dynamic":    "replace follows terraform_data.source forces-replacement",
		"tls_cert_request.edited":     "replace configuration forces-replacement",
		"output.plain":                "output-only output",
		"output.named":                "output-only output",
		"output.hidden":               "output-only output",
		"output.unmarked":             "output-only output",
		"output.added":                "output-only output",
	}, summaries); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
	if strings.Contains(got.Stdout+got.Stderr, "quiet") || strings.Contains(got.Stdout, "PRIVATE KEY") {
		t.Errorf("a secret is shown:\n%s", got)
	}
	for address, want := range map[string]string{"output.plain": "value", "tls_cert_request.edited": "subject[0].common_name"} {
		if rows := objects[address].Attributes; len(rows) != 1 || rows[0].Path != want || string(rows[0].State) != `"before"` || string(rows[0].Configuration) != `"after"` {
			t.Errorf("%s has the rows %+v", address, rows)
		}
	}
	for address, want := range map[string]string{
		`random_integer.n["differs"]`: "destroy that object", "terraform_data.tainted": "even without the mark", "tls_cert_request.dynamic": "probably",
		"output.added": "is new", "output.unmarked": "keeps its value",
	} {
		if text := objects[address].Reasons[0].Text; !strings.Contains(text, want) {
			t.Errorf("%s: %q lacks %q", address, text, want)
		}
	}

	// An apply that destroys the object is not offered as the way to import or move it.
	if cures := objects[`random_integer.n["differs"]`].Reasons[0].Cures; len(cures) > 0 {
		t.Errorf("the import has the cures %v", cures)
	}
	move := strings.Fields(objects["terraform_data.to"].Reasons[0].Cures[0].Command)
	expect(t, p.Surgeon(append(move[1:], "--yes")...), 0, "Written.")
	expectListed(t, p.Surgeon("list", "terraform_data.to"), "terraform_data.to")
}

func TestExplainAPlanThatIsNotWhole(t *testing.T) {
	t.Parallel()
	const config = `
resource "terraform_data" "db" {
  triggers_replace = 1
  lifecycle { prevent_destroy = true }
}
resource "terraform_data" "later" { input = terraform_data.db.id }
`
	for _, tool := range []string{"terraform", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			p := testenv.NewProject(t, tool, map[string]string{"main.tf": config})
			p.Init()
			p.MustRun("apply", "-auto-approve")
			p.Write("main.tf", strings.Replace(config, "= 1", "= 2", 1))
			expect(t, p.Surgeon("explain"), 1, "cannot change triggers_replace in place", "prevent_destroy", "does not consider 1 object")

			p.MustRun("plan", "-refresh-only", "-out=saved")
			got := p.Surgeon("explain", "--plan", "saved")
			if expect(t, got, 0, "does not consider 2 objects"); strings.Contains(got.Stdout, "agree") {
				t.Errorf("objects that were not planned are said to agree:\n%s", got)
			}

			p.Write("main.tf", config+"resource {")
			if got = p.Surgeon("explain"); got.Code != 1 || got.Stdout != "" {
				t.Errorf("a configuration that cannot be read was explained:\n%s", got)
			}
		})
	}
}
