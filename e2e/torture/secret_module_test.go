//go:build unix

package torture

import (
	"fmt"
	"strings"
	"testing"
)

const secretConfig = `
variable "token" {
  type      = string
  sensitive = true
}
variable "forms" { type = string }
resource "terraform_data" "db" {
  input = { user = "app", note = var.token, forms = jsondecode(var.forms) }
}
resource "terraform_data" "keyed" {
  triggers_replace = var.token
}
output "token" {
  value     = var.token
  sensitive = true
}
`

// Terraform itself prints the secret in this failure.
const failingConfig = `locals { broken = file(nonsensitive(var.token)) }`

const (
	setNote    = "set terraform_data.db input.value.note PLANTED-typed --yes"
	failedPlan = "no file exists"
)

var moduleProbes = []probe{
	{line: "list"},
	{line: "show terraform_data.db"},
	{line: "show terraform_data.db input.value.absent", code: 1, says: "absent"},
	{line: "diff other.tfstate", code: 2},
	{line: "doctor"},
	{line: "lock"},
	{line: "unlock stale --yes", with: "locked"},
	{line: "verify"},
	{line: "verify", with: "drifted", code: 2},
	{line: "verify --var token=PLANTED-flag", code: 2},
	{line: "verify", with: "failing", code: 1, says: failedPlan},
	{line: "explain", with: "drifted", code: 2},
	{line: "explain terraform_data.db", with: "drifted", code: 2},
	{line: "explain terraform_data.keyed --var token=PLANTED-flag", code: 2},
	{line: "explain", with: "failing", code: 1, says: failedPlan},
	{line: "discover", code: 1, says: "no provider of this root module can list"},
	{line: "adopt terraform_data.new new --yes"},
	{line: "adopt random_password.new PLANTED-id --yes"},
	{line: "adopt --from typed.txt --yes"},
	{line: "adopt terraform_data.new new --yes", with: "failing", code: 1, says: failedPlan},
	{line: "mv terraform_data.db terraform_data.renamed --yes --var token=PLANTED-variable", with: "renamed"},
	{line: "mv terraform_data.db terraform_data.renamed --yes", code: 2},
	{line: "mv terraform_data.db terraform_data.renamed --yes", with: "failing", code: 1, says: failedPlan},
	{line: "mv terraform_data.db terraform_data.renamed --emit --yes", with: "renamed"},
	{line: "mv --infer --yes", with: "renamed"},
	{line: "mv --infer --yes", with: "renamed drifted", code: 2},
	{line: "rm terraform_data.db --yes", code: 2},
	{line: setNote, code: 2},
	{line: setNote + " --verify=off"},
	{line: setNote, with: "failing", code: 1, says: failedPlan},
	{line: "unset terraform_data.db input.value.note --yes", code: 2},
	{line: "edit terraform_data.db --yes", code: 2},
	{line: "taint terraform_data.db --yes"},
	{line: "untaint terraform_data.db --yes", after: "taint terraform_data.db --yes --verify=off"},
	{line: "promote terraform_data.db --deposed 0000000a --yes", with: "deposed", code: 2},
	{line: "replace-provider terraform.io/builtin/terraform hashicorp/random --yes", code: 2},
	{line: "bump --yes"},
	{line: "push other.tfstate --yes --discard *", code: 2},
	{line: "repair --yes", with: "damaged"},
	{line: "upgrade --yes", with: "old"},
	{line: "upgrade --yes", with: "old failing", code: 1, says: failedPlan},
	{line: "merge other.tfstate --yes", code: 2, says: "conflict"},
	{line: "merge other.tfstate --theirs --yes --discard *", code: 2},
	{line: "rescue --yes", with: "errored", code: 2, says: "conflict"},
	{line: "rescue --yes --theirs --discard *", with: "errored"},
	{line: "rescue --yes --theirs --discard *", with: "errored failing", code: 1, says: failedPlan},
	{line: "run move.hcl --yes", with: "renamed"},
	{line: "run move.hcl --dry-run", with: "renamed drifted", code: 2},
	{line: "run move.hcl --yes", with: "failing", code: 1, says: failedPlan},
	{line: "migrate . copy.tfstate --yes"},
	{line: "migrate . other.tfstate --yes", code: 1, says: "--overwrite"},
	{line: "history", after: setNote + " --verify=off"},
	{line: "history prune --keep 0 --keep-for 0s --yes", after: setNote + " --verify=off"},
	{line: "undo --yes", after: setNote + " --verify=off"},
}

func TestSecretsOfARootModule(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	s.project.Env = append(s.project.Env, "TF_VAR_token=PLANTED-variable", "TF_VAR_forms="+textForms(t, planted+"-form-variable-"))
	s.files = map[string]string{
		"main.tf":   secretConfig,
		"random.tf": "terraform {\n  required_providers {\n    random = { source = \"hashicorp/random\" }\n  }\n}\n",
		"typed.txt": "address,id\nrandom_password.new,PLANTED-listed\n",
		"move.hcl":  `migration "state" "move" { actions = ["mv terraform_data.db terraform_data.renamed"] }`,
	}
	s.reset("")
	s.project.Init()
	s.project.MustRun("apply", "-auto-approve")
	applied := s.stored()
	drifted := strings.ReplaceAll(applied, "-variable", "-drifted")
	s.files["terraform.tfstate"], s.files["other.tfstate"] = applied, raiseSerial(t, drifted)
	s.variations = map[string]map[string]string{
		"failing": {"failing.tf": failingConfig},
		"renamed": {"main.tf": strings.Replace(secretConfig, `"db"`, `"renamed"`, 1)},
		"drifted": {"terraform.tfstate": drifted},
		"errored": {"errored.tfstate": raiseSerial(t, applied), "terraform.tfstate": drifted},
		"damaged": {"terraform.tfstate": "PLANTED-variable\n" + applied},
		"locked":  {".terraform.tfstate.lock.info": `{"ID":"stale"}`},
		"deposed": {"terraform.tfstate": strings.Replace(applied, `"instances": [`, `"instances": [`+deposedObject+",", 1)},
		"old":     {"terraform.tfstate": legacyState, "main.tf": legacyConfig},
	}

	s.reset("failing")
	if plan := s.project.Run("plan", "-no-color"); !strings.Contains(plan.Stderr, planted) {
		t.Fatalf("Terraform prints no secret, so the failures prove nothing: %s", plan)
	}
	for _, p := range sample(8, inBothFormats(moduleProbes)) {
		s.search(p)
	}
}

func raiseSerial(t *testing.T, state string) string {
	var serial int
	_, rest, _ := strings.Cut(state, `"serial": `)
	_, err := fmt.Sscanf(rest, "%d", &serial)
	check(t, err)
	return strings.Replace(state, fmt.Sprint(`"serial": `, serial), fmt.Sprint(`"serial": `, serial+1), 1)
}

const deposedObject = `{"deposed":"0000000a","schema_version":0,"attributes":{"id":"former",
"input":{"value":"PLANTED-deposed","type":"string"},"output":{"value":"PLANTED-deposed","type":"string"}},
"sensitive_attributes":[[{"type":"get_attr","value":"input"}]]}`

const legacyConfig = `
variable "token" { sensitive = true }
resource "random_pet" "a" {
  keepers = { password = var.token }
}
`

const legacyState = `{"version":3,"terraform_version":"0.11.14","serial":1,"lineage":"torture","modules":[{"path":["root"],
"outputs":{"o":{"sensitive":true,"type":"string","value":"PLANTED-output"}},
"resources":{"random_pet.a":{"type":"random_pet","provider":"provider.random","primary":{"id":"old-cat",
"attributes":{"id":"old-cat","keepers.%":"1","keepers.password":"PLANTED-variable","length":"2","separator":"-"}}}}}]}`
