package planmatch

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

func createsOf(t *testing.T, project *testenv.Project, state []byte) []*planned {
	t.Helper()
	testenv.Setenv(t, project.Env)
	runner := tfrun.New(tfrun.Root{Dir: project.Dir, Binary: project.Tool})
	defer func() { _ = runner.Close() }()
	plan, err := runner.Plan(t.Context(), tfrun.Input{State: state})
	if err != nil {
		t.Fatal(err)
	}
	s := newSearch(runner, Request{})
	if s.config, err = tfconfig.Load(project.Dir, false); err != nil {
		t.Fatal(err)
	}
	creates, err := s.readCreates(t.Context(), plan)
	if err != nil {
		t.Fatal(err)
	}
	return creates
}

func TestReadingAPlanThroughModules(t *testing.T) {
	project := testenv.NewProject(t, "terraform", map[string]string{
		"main.tf": `
resource "terraform_data" "old" {}
resource "terraform_data" "new" {}
module "m" {
  for_each = { old = terraform_data.old.id, new = terraform_data.new.id }
  source   = "./m"
  parent   = each.value
}
resource "terraform_data" "hidden" { input = sensitive("x") }`,
		"m/main.tf": `
variable "parent" {}
resource "terraform_data" "child" { input = var.parent }`,
	})
	project.Init()
	project.MustRun("apply", "-auto-approve", "-target=terraform_data.old")
	creates := createsOf(t, project, []byte(project.Read("terraform.tfstate")))
	type read struct {
		Pending   []string
		Parent    string
		Sensitive bool
	}
	got := map[string]read{}
	for _, p := range creates {
		got[p.Address] = read{p.Pending, p.Parents["input"], p.Sensitive["input"]}
	}
	if diff := cmp.Diff(map[string]read{
		"terraform_data.new":                   {},
		"terraform_data.hidden":                {Sensitive: true},
		`module.m["old"].terraform_data.child`: {Parent: "terraform_data.old"},
		`module.m["new"].terraform_data.child`: {Pending: []string{"input"}},
	}, got); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyValuesThatEveryPlanGivesAreSteady(t *testing.T) {
	const blocks = `
variable "v" { default = "x" }
module "m" { source = "./m" }
data "terraform_remote_state" "d" {
  backend = "local"
  config  = { path = "${path.module}/other.tfstate" }
}
resource "terraform_data" "variable" { input = var.v }
resource "terraform_data" "fetched" { input = data.terraform_remote_state.d.backend }
resource "terraform_data" "constant" {
  input = "x"
  lifecycle { ignore_changes = all }
}
resource "terraform_data" "all" {
  input = var.v
  lifecycle { ignore_changes = all }
}
resource "terraform_data" "part" {
  input = { a = var.v }
  lifecycle { ignore_changes = [input["a"]] }
}
resource "terraform_data" "quoted" {
  input = var.v
  lifecycle { ignore_changes = ["input"] }
}
resource "terraform_data" "other" {
  input = var.v
  lifecycle { ignore_changes = ["triggers_replace"] }
}`
	for module, want := range map[string][]string{
		``: {"constant", "fetched", "other", "variable"},
		`output "now" { value = plantimestamp() }`: {"constant"},
	} {
		project := testenv.NewProject(t, "terraform", map[string]string{
			"main.tf": blocks, "m/main.tf": module, "other.tfstate": `{"version":4,"serial":1,"lineage":"l"}`,
		})
		project.Init()
		var steady []string
		for _, p := range createsOf(t, project, nil) {
			if p.steadyValues()["input"] != nil {
				steady = append(steady, p.addr.Name)
			}
		}
		if diff := cmp.Diff(want, steady); diff != "" {
			t.Errorf("with the module %q:\n%s", module, diff)
		}
	}
}
