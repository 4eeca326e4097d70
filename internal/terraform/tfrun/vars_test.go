package tfrun

import (
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

// The user's own apply is the reference: a wrong value would plan an update.
func TestVariablesArriveAsTerraformReadsThem(t *testing.T) {
	eachTool(t, func(t *testing.T, tool string) {
		p := newProject(t, tool, files{
			"main.tf": `
variable "text" {}
variable "number" { type = number }
variable "any" { type = any }
variable "overridden" { type = string }
variable "tfvars" {}
variable "auto" {}
variable "args" {}
variable "file" {}
variable "flag" { type = map(number) }
resource "terraform_data" "a" {
  input = [var.text, var.number, var.any, var.overridden, var.json, var.tfvars, var.auto, var.args, var.file, var.flag]
}
resource "terraform_data" "b" { input = fileset(path.module, "*.json") }`,
			"override.tf":      `variable "overridden" { type = list(string) }`,
			"j.tf.json":        `{"variable": {"json": {"type": "set(string)"}}}`,
			"terraform.tfvars": `tfvars = "tfvars"`,
			"a.auto.tfvars":    "auto = \"auto\"\nargs = \"auto\"",
			"été.auto.tfvars":  `file = "auto"`,
			"vars/prod":        "file = \"file\"\nflag = {}",
			"vars/args.json":   `{"args": "args", "file": "args"}`,
		})
		for name, value := range (files{
			"text": "${a} %{b} \"c\"\n[", "number": "1", "any": `{a = [9007199254740993, "$${x}"]}`, "overridden": `["o"]`,
			"json": `["j"]`, "tfvars": "env", "auto": "env", "undeclared": "[",
		}) {
			p.setenv("TF_VAR_"+name, value)
		}
		state := p.apply("-var-file=vars/args.json", "-var=number=2", "-var-file=vars/prod", "-var=flag={n=1}")
		t.Setenv("TF_CLI_ARGS_plan", "-destroy -var-file vars/args.json -target=terraform_data.b -state=none -parallelism=2 -lock-timeout=1s")
		t.Setenv("TF_CLI_ARGS", "-replace=terraform_data.b -var 'number=2'")
		r := p.runner(Root{VarFiles: []string{"vars/prod"}, Vars: []string{"flag={n=1}"}})
		wantPlan(t, r, Input{State: state}, nil)
		wantPlan(t, r, Input{State: state, Files: overlay("b.auto.tfvars", `auto = "overlay"`)}, map[string]tfplan.Kind{"terraform_data.a": tfplan.KindUpdate})
	})
}

func TestBadInput(t *testing.T) {
	p := newProject(t, "terraform", files{"main.tf": `variable "v" { type = list(string) }`, "bad.tfvars": "v = {"})
	for want, root := range map[string]Root{
		`variable "v" is not set`:     {},
		"declares no such variable":   {Vars: []string{"typo=hunter2"}},
		"NAME=VALUE":                  {Vars: []string{"hunter2"}},
		"HCL syntax":                  {Vars: []string{"v=hunter2"}},
		"absent.tfvars":               {VarFiles: []string{"absent.tfvars"}},
		"(bad.tfvars line 1)":         {VarFiles: []string{"bad.tfvars"}},
		"not a valid workspace":       {Workspace: ".."},
		"cannot open the root module": {Dir: p.Dir + "/absent"},
		"named by --terraform":        {Binary: p.Dir + "/absent"},
		"not a working Terraform":     {Binary: "true"},
	} {
		_, err := p.runner(root).Plan(t.Context(), Input{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q and no value", err, want)
		}
	}
}
