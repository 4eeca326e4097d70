package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/explain"
)

// explained indexes explain's JSON by address, and sums each up as "action cause related…".
func explained(t *testing.T, got testenv.Result) (objects map[string]explain.Explanation, summaries map[string]string) {
	t.Helper()
	var report explain.Report
	if err := json.Unmarshal([]byte(got.Stdout), &report); err != nil || got.Code != 2 {
		t.Fatalf("%v:\n%s", err, got)
	}
	objects, summaries = map[string]explain.Explanation{}, map[string]string{}
	for _, x := range report.Objects {
		words := []string{string(x.Action)}
		for _, reason := range x.Reasons {
			words = append(append(words, string(reason.Cause)), reason.Related...)
		}
		objects[x.Address], summaries[x.Address] = x, strings.Join(words, " ")
	}
	return objects, summaries
}

const explainUnchanged = `
resource "terraform_data" "same" { input = "kept" }
resource "terraform_data" "tainted" { input = 7 }
resource "terraform_data" "direct" { input = terraform_data.forced.id }
resource "terraform_data" "known" { input = upper(terraform_data.edited.input) }
locals { forced = terraform_data.forced.id }
resource "terraform_data" "local" { input = local.forced }
module "m" {
  source = "./m"
  in     = terraform_data.forced.id
}
resource "terraform_data" "outer" { input = module.m.out }
`

func TestExplainNamesEachCause(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"terraform", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			explainEachCause(t, tool)
		})
	}
}

func explainEachCause(t *testing.T, tool string) {
	p := testenv.NewProject(t, tool, map[string]string{"m/main.tf": `
variable "in" {}
resource "terraform_data" "inner" { input = var.in }
output "out" { value = terraform_data.inner.output }
`, "main.tf": explainUnchanged + `
resource "terraform_data" "edited" { input = "small" }
resource "terraform_data" "forced" { triggers_replace = 1 }
resource "terraform_data" "hidden" { input = sensitive({ hushed7_old = "hushed7-before" }) }
resource "terraform_data" "named" { input = { password = "hushed7-first" } }
resource "random_pet" "marked" { prefix = "hushed7-marked" }
resource "terraform_data" "old" {
  for_each = toset(["it's"])
  input    = "renamed"
}
resource "terraform_data" "removed" { input = "removed" }
resource "terraform_data" "from" {}
resource "terraform_data" "twice" { count = 2 }
`})
	p.Init()
	p.MustRun("apply", "-auto-approve")
	p.MustRun("taint", "terraform_data.tainted")
	p.Write("terraform.tfstate", regexp.MustCompile(`"index_key": ?1,`).ReplaceAllString(p.Read("terraform.tfstate"), `"index_key": 0, "deposed": "0000aaaa",`))
	p.Write("main.tf", explainUnchanged+`
resource "terraform_data" "edited" { input = "large" }
resource "terraform_data" "forced" { triggers_replace = 2 }
resource "terraform_data" "hidden" { input = sensitive({ hushed7_new = "hushed7-after" }) }
resource "terraform_data" "named" { input = { password = "hushed7-second" } }
resource "random_pet" "marked" { prefix = sensitive("hushed7-marked") }
resource "terraform_data" "new" { input = "renamed" }
resource "terraform_data" "added" { input = sensitive("hushed7-added") }
resource "terraform_data" "to" {}
moved {
  from = terraform_data.from
  to   = terraform_data.to
}
resource "terraform_data" "twice" { count = 1 }
output "o" { value = 1 }
`)
	stored := p.Read("terraform.tfstate")
	p.MustRun("plan", "-out=saved")
	p.Write("plan.json", "\ufeff"+p.MustRun("show", "-json", "saved").Stdout)

	want := map[string]string{
		"terraform_data.edited":         "update configuration",
		"terraform_data.forced":         "replace configuration forces-replacement",
		"terraform_data.hidden":         "update configuration",
		"terraform_data.named":          "update configuration",
		"random_pet.marked":             "sensitivity-only sensitivity",
		"terraform_data.tainted":        "replace tainted",
		"terraform_data.twice[0]":       "destroy deposed",
		`terraform_data.old["it's"]`:    "destroy renamed terraform_data.new",
		"terraform_data.new":            `create renamed terraform_data.old["it's"]`,
		"terraform_data.removed":        "destroy removed",
		"terraform_data.added":          "create new",
		"terraform_data.to":             "move moved terraform_data.from",
		"terraform_data.direct":         "update follows terraform_data.forced",
		"terraform_data.known":          "update follows terraform_data.edited",
		"terraform_data.local":          "update follows terraform_data.forced",
		"module.m.terraform_data.inner": "update follows terraform_data.forced",
		"terraform_data.outer":          "update follows module.m.terraform_data.inner",
		"output.o":                      "output-only output",
	}
	var objects map[string]explain.Explanation
	for _, source := range [][]string{nil, {"--plan", "saved"}, {"--plan", "plan.json"}} {
		got := p.Surgeon(append([]string{"explain", "--json"}, source...)...)
		var summaries map[string]string
		objects, summaries = explained(t, got)
		if diff := cmp.Diff(want, summaries); diff != "" {
			t.Errorf("%v (-want +got):\n%s", source, diff)
		}
		if text := got.Stdout + got.Stderr; strings.Contains(text, "hushed7") || !strings.Contains(text, `"stale": false`) {
			t.Errorf("%v shows a secret, or calls the plan stale:\n%s", source, got)
		}
	}
	fromJSON := func(args ...string) testenv.Result {
		return p.Surgeon(append([]string{"explain", "--plan", "plan.json"}, args...)...)
	}
	if rows := objects["terraform_data.tainted"].Attributes; len(rows) != 1 || string(rows[0].Configuration) != "7" || string(rows[0].Real) != "7" {
		t.Errorf("a tainted object's arguments are not shown to agree: %+v", rows)
	}
	text := fromJSON()
	expect(t, text, 2, "tfsurgeon untaint terraform_data.tainted", "--deposed 0000aaaa", "by way of local.forced", "cannot change triggers_replace in place")
	if strings.Contains(text.Stdout, "hushed7") {
		t.Errorf("a secret is shown:\n%s", text)
	}
	expect(t, fromJSON("terraform_data.hidden", "--show-sensitive"), 2, "hushed7-before", "hushed7-after")
	id := p.MustSurgeon("show", "terraform_data.same", "id", "--raw").Stdout
	expect(t, fromJSON("terraform_data.same"), 0, `bound to the object with ID "`+id+`"`, "count or for_each", "-replace=terraform_data.same")
	expect(t, fromJSON("terraform_data.from"), 2, "terraform_data.to: move")
	expect(t, fromJSON("terraform_data.sane"), 1, "terraform_data.same")
	expect(t, p.Surgeon("explain", "--plan", "terraform.tfstate"), 1, "not a plan")
	expect(t, p.Surgeon("explain", "--plan", "absent"), 1, "cannot be read")
	p.MustRun("plan", "-out=targeted", "-replace=terraform_data.same", "-target=terraform_data.same", "-target=terraform_data.from", "-target=terraform_data.to")
	p.Write("targeted.json", p.MustRun("show", "-json", "targeted").Stdout)
	expect(t, p.Surgeon("explain", "--plan", "targeted.json", "terraform_data.same"), 2, "made with -replace")
	expect(t, p.Surgeon("explain", "--plan", "targeted.json", "terraform_data.forced"), 0, "does not consider it")
	if p.Read("terraform.tfstate") != stored {
		t.Fatal("explain changed the state")
	}

	// The printed cure works in a shell, and leaves both plans stale.
	cure := exec.CommandContext(t.Context(), "sh", "-c", `tfsurgeon() { "$0" "$@" --yes --verify=off; }; `+objects["terraform_data.new"].Reasons[0].Cures[0].Command, testenv.Binary(t))
	cure.Dir, cure.Env = p.Dir, p.Env
	expect(t, testenv.Capture(t, cure), 0)
	expect(t, fromJSON("terraform_data.same"), 2, "the plan is stale", "terraform_data.new")
	expect(t, p.Surgeon("explain", "--plan", "saved"), 2, "the plan is stale", "serial")
}

func TestExplainTellsRealChangesFromNoiseAndDrift(t *testing.T) {
	t.Parallel()
	const config = `
resource "fixture_cluster" "main" {
  name  = "main"
  nodes = { a = { ip = "10.0.0.1" }, b = { ip = "10.0.0.2" }, c = { ip = "10.0.0.3" } }
}
resource "fixture_cluster" "other" {
  for_each = toset(["drifted", "deleted", "computed"])
  name     = each.key
  nodes    = { a = { ip = "10.1.0.1" } }
}
resource "fixture_cluster" "after" {
  name  = "after"
  nodes = { a = { ip = fixture_cluster.other["deleted"].id } }
}
`
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": config})
	folder := p.UseFixtureProvider()
	p.Init()
	p.MustRun("apply", "-auto-approve")
	expect(t, p.Surgeon("explain"), 0, "Nothing to do", "5 objects")

	file := func(key string) string {
		return filepath.Join(folder, p.MustSurgeon("show", `fixture_cluster.other["`+key+`"]`, "id", "--raw").Stdout+".json")
	}
	for key, edit := range map[string]*strings.Replacer{"drifted": strings.NewReplacer("10.1.0.1", "10.9.9.9"), "computed": strings.NewReplacer(".test", ".example")} {
		path := file(key)
		if err := os.WriteFile(path, []byte(edit.Replace(fileText(t, path))), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Remove(file("deleted")); err != nil {
		t.Fatal(err)
	}
	p.Write("main.tf", strings.Replace(config, "10.0.0.2", "10.0.0.7", 1))

	objects, summaries := explained(t, p.Surgeon("explain", "--json"))
	if diff := cmp.Diff(map[string]string{
		"fixture_cluster.main":              "update configuration",
		"fixture_cluster.after":             `update follows fixture_cluster.other["deleted"]`,
		`fixture_cluster.other["drifted"]`:  "update drift",
		`fixture_cluster.other["computed"]`: "no-op drift",
		`fixture_cluster.other["deleted"]`:  "create deleted",
	}, summaries); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	raw := func(text string) json.RawMessage { return json.RawMessage(`"` + text + `"`) }
	for address, want := range map[string]explain.Attribute{
		"fixture_cluster.main":             {Path: "nodes.b.ip", Configuration: raw("10.0.0.7"), State: raw("10.0.0.2"), Real: raw("10.0.0.2")},
		`fixture_cluster.other["drifted"]`: {Path: "nodes.a.ip", Configuration: raw("10.1.0.1"), State: raw("10.1.0.1"), Real: raw("10.9.9.9")},
	} {
		if diff := cmp.Diff([]explain.Attribute{want}, objects[address].Attributes); diff != "" {
			t.Errorf("%s (-want +got):\n%s", address, diff)
		}
	}
	if diff := cmp.Diff([]string{"nodes.a.fqdn", "nodes.a.mac"}, objects["fixture_cluster.after"].Noise); diff != "" {
		t.Errorf("the noise beside a value that follows (-want +got):\n%s", diff)
	}

	p.MustRun("plan", "-out=saved")
	p.Write("plan.json", p.MustRun("show", "-json", "saved").Stdout)
	text := p.Surgeon("explain", "--plan", "plan.json")
	expect(t, text, 2, "6 computed values", "UseStateForUnknown", "terraform apply -refresh-only", `tfsurgeon rm 'fixture_cluster.other["deleted"]'`)
	if strings.Contains(text.Stderr, "stale") {
		t.Errorf("drift made the plan stale:\n%s", text)
	}
}
