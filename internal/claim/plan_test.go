package claim

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/hcledit"
	"github.com/tfsurgeon/tfsurgeon/internal/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
)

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
	testenv.Setenv(t, project.Env)
	runner := tfrun.New(tfrun.Root{Dir: project.Dir, Binary: project.Tool})
	defer func() { _ = runner.Close() }()
	plan, err := runner.Plan(t.Context(), tfrun.Input{State: []byte(project.Read("terraform.tfstate"))})
	if err != nil {
		t.Fatal(err)
	}
	s := newSearch(runner, Request{})
	if s.config, err = hcledit.Load(project.Dir, false); err != nil {
		t.Fatal(err)
	}
	creates, err := s.readCreates(t.Context(), plan)
	if err != nil {
		t.Fatal(err)
	}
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
