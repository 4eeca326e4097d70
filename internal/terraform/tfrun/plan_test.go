package tfrun

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

func TestPlanSortsChanges(t *testing.T) {
	eachTool(t, func(t *testing.T, tool string) {
		p := newProject(t, tool, files{"main.tf": `
resource "terraform_data" "update" { input = { "a.b" = 1, same = 2, big = 9007199254740993, secret = sensitive({ key = 1 }) } }
resource "terraform_data" "replace" { triggers_replace = 1 }
resource "terraform_data" "destroy" {}
resource "terraform_data" "forget" {}
resource "terraform_data" "old" {}
resource "terraform_data" "mark" { input = "x" }
output "o" { value = 1 }`})
		state := p.apply()
		var events []Event
		r := p.runner(Root{Progress: func(e Event) { events = append(events, e) }})

		wantPlan(t, r, Input{State: state}, nil)
		wantPlan(t, r, Input{State: bytes.Clone(state)}, nil)
		equal(t, 1, r.Plans())
		equal(t, 0, p.inits)
		equal(t, 8, len(events))
		equal(t, 6, events[6].Count)
		equal(t, PhaseDone, events[7].Phase)

		forget := "lifecycle { destroy = false }"
		plan := wantPlan(t, r, Input{State: state, Files: overlay("main.tf", `
resource "terraform_data" "update" { input = { "a.b" = 5, same = 2, big = 9007199254740992, secret = sensitive({ key = 2 }) } }
resource "terraform_data" "replace" { triggers_replace = 2 }
resource "terraform_data" "create" {}
resource "terraform_data" "new" {}
resource "terraform_data" "import" {}
resource "terraform_data" "mark" { input = sensitive("x") }
output "o" { value = 2 }
moved {
  from = terraform_data.old
  to   = terraform_data.new
}
import {
  to = terraform_data.import
  id = "the-id"
}
removed {
  from = terraform_data.forget
  `+forget+`
}`)}, map[string]tfplan.Kind{
			"terraform_data.update": tfplan.KindUpdate, "terraform_data.replace": tfplan.KindReplace, "terraform_data.create": tfplan.KindCreate,
			"terraform_data.destroy": tfplan.KindDestroy, "terraform_data.new": tfplan.KindMove, "terraform_data.import": tfplan.KindImport,
			"terraform_data.mark": tfplan.KindSensitivityOnly, "terraform_data.forget": tfplan.KindForget, "output.o": tfplan.KindOutputOnly,
		})
		update := changeOf(t, plan, "terraform_data.update")
		equal(t, []string{`input["a.b"]`, "input.big", "input.secret", "output"}, update.Paths)
		input := update.Resource.Change.Before.(map[string]any)["input"].(map[string]any)
		equal[any](t, json.Number("9007199254740993"), input["big"])
		equal(t, []string{"triggers_replace"}, changeOf(t, plan, "terraform_data.replace").ReplacePaths)
		equal(t, "delete_because_no_resource_config", changeOf(t, plan, "terraform_data.destroy").Reason)
		equal(t, "terraform_data.old", changeOf(t, plan, "terraform_data.new").PreviousAddress)
		equal(t, true, bytes.Contains(plan.Refreshed, []byte("the-id")))
		equal(t, true, slices.Contains(events, Event{Phase: PhaseImport, Address: "terraform_data.import", Count: 1}))

		// The overlay is gone, and a target narrows the plan.
		wantPlan(t, r, Input{Targets: []string{"terraform_data.old"}}, map[string]tfplan.Kind{"terraform_data.old": tfplan.KindCreate})
	})
}

func TestRefreshFindsDrift(t *testing.T) {
	p := newProject(t, "terraform", files{"main.tf": `
resource "local_file" "f" {
  filename = "f.txt"
  content  = "x"
}`})
	state := p.apply()
	p.Write("f.txt", "changed by hand")
	p.setenv("TF_CLI_ARGS_plan", "-refresh=false")
	r := p.runner(Root{})
	plan := wantPlan(t, r, Input{State: state}, map[string]tfplan.Kind{"local_file.f": tfplan.KindCreate})
	equal(t, tfplan.KindDestroy, plan.Drift[0].Kind)
	refreshed, err := r.Refresh(t.Context(), Input{State: state})
	must(t, err)
	equal(t, false, bytes.Contains(refreshed, []byte("f.txt")))

	p.Write("f.txt", "x")
	must(t, r.Forget())
	wantPlan(t, r, Input{State: state}, nil)
}

func TestImportAndGenerate(t *testing.T) {
	eachTool(t, func(t *testing.T, tool string) {
		p := newProject(t, tool, files{"main.tf": `resource "terraform_data" "a" {}`})
		freeze(t, p.Dir)
		r := p.runner(Root{Workspace: "prod"})
		state, err := r.Import(t.Context(), Input{}, "terraform_data.a", "by-command")
		must(t, err)
		equal(t, true, bytes.Contains(state, []byte("by-command")))

		block := func(to, id string) string { return "import {\n to = " + to + "\n id = \"" + id + "\"\n}\n" }
		provider := "provider \"random\" {}\n"
		in := Input{State: state, GenerateConfig: true, Files: overlay("i.tf", provider+block("random_integer.n", "5,1,9"))}
		plan := wantPlan(t, r, in, map[string]tfplan.Kind{"random_integer.n": tfplan.KindImport})
		equal(t, true, bytes.Contains(plan.Generated, []byte(`resource "random_integer" "n"`)))

		in.Files = overlay("i.tf", provider+block("random_integer.n", "5,1,9")+block(`random_integer.bad["a b"]`, "nonsense")+`
resource "random_integer" "bad" {
  for_each = toset(["a b"])
  min      = 1
  max      = 2
}`)
		_, err = r.Plan(t.Context(), in)
		equal(t, `random_integer.bad["a b"]`, as[*Error](t, err).Errors()[0].Address)

		_, err = r.Import(t.Context(), Input{State: state}, "terraform_data.a", "again")
		equal(t, "Resource already managed", as[*Error](t, err).Errors()[0].Summary[:24])
		equal(t, 1, p.inits)
	}, "terraform-1.5.7")
}

func TestErrorsNameThePlaceAndHideValues(t *testing.T) {
	eachTool(t, func(t *testing.T, tool string) {
		p := newProject(t, tool, files{"main.tf": `module "m" { source = "./m" }`, "m/main.tf": ""})
		r := p.runner(Root{})
		bad := overlay("m/main.tf", "locals { password = \"hunter2\" }\noutput \"o\" { value = local.password + 1 }")
		_, planErr := r.Plan(t.Context(), Input{Files: bad})
		diags, err := r.Validate(t.Context(), bad)
		must(t, err)
		bad["r.tf"] = []byte("resource \"terraform_data\" \"a\" {}")
		_, textErr := r.Import(t.Context(), Input{Files: bad}, "terraform_data.a", "x")
		for _, d := range []tfplan.Diagnostic{as[*Error](t, planErr).Errors()[0], diags[0], as[*Error](t, textErr).Errors()[0]} {
			equal(t, "Invalid operand (m/main.tf line 2)\n  Unsuitable value for left operand: a number is required.", d.String())
		}
		diags, err = r.Validate(t.Context(), nil)
		must(t, err)
		equal(t, 0, len(diags))
	})
}

func TestTerraform011(t *testing.T) {
	p := newProject(t, "terraform-0.11.14", files{
		"main.tf": `
terraform {
  backend "local" { path = "elsewhere.tfstate" }
}
variable "v" {}
variable "l" { default = [] }
resource "null_resource" "a" { triggers { v = "${var.v}", l = "${var.l[0]}" } }
module "m" { source = "./m" }`,
		"m/main.tf": `resource "null_resource" "b" { count = 1 }`,
	})
	p.setenv("TF_VAR_v", "one")
	p.setenv("TF_VAR_l", `["x"]`)
	state := p.apply()
	freeze(t, p.Dir)
	r := p.runner(Root{})
	equal(t, true, wantPlan(t, r, Input{State: state}, nil).ExitCodeOnly)
	equal(t, 0, p.inits)
	wantPlan(t, r, Input{State: state, Files: overlay("m/main.tf", `resource "null_resource" "c" {}`)},
		map[string]tfplan.Kind{"module.m.null_resource.b": tfplan.KindDestroy, "module.m.null_resource.c": tfplan.KindCreate})

	refreshed, err := r.Refresh(t.Context(), Input{State: state, Files: overlay("o.tf", `output "o" { value = "fresh" }`)})
	must(t, err)
	equal(t, true, bytes.Contains(refreshed, []byte("fresh")) && bytes.Contains(refreshed, []byte(`"version": 3`)))

	// These need init: a provider, and a module.
	wantPlan(t, r, Input{State: state, Files: overlay("r.tf", `resource "random_pet" "p" {}`+"\n"+`module "n" { source = "./m" }`)},
		map[string]tfplan.Kind{"random_pet.p": tfplan.KindCreate, "module.n.null_resource.b": tfplan.KindCreate})

	plan := wantPlan(t, p.runner(Root{Vars: []string{"v=two"}}), Input{State: state}, map[string]tfplan.Kind{"null_resource.a": tfplan.KindReplace})
	equal(t, []string{"triggers.v"}, plan.Changes[0].ReplacePaths)

	_, err = r.Plan(t.Context(), Input{State: state, Files: overlay("v.tf", `variable "missing" {}`)})
	equal(t, true, strings.Contains(hint.Text(hint.Offering{hint.Var, hint.VarFile}, err), "--var"))
	_, err = r.Schema(t.Context(), "null", "null_resource")
	equal(t, "0.11.14", as[*UnsupportedError](t, err).Binary.Version)
}
