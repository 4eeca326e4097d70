package e2e_test

import (
	"bufio"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/base/fault"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

const splitPassword = "not-a-real-token"

func wholeRootModule() map[string]string {
	return map[string]string{
		"terraform.tfvars": "cidr = \"10.1.0.0/16\" # ours\ntoken = \"" + splitPassword + "\"\nunrelated = 1\n",
		"../.gitignore":    "/project/*.tfvars\n*.tfstate*\n",
		"note.txt":         "hello",
		"child/main.tf":    childModule,
		"main.tf": `terraform {
  required_version = ">= 1.5"
  required_providers {
    random = { source = "hashicorp/random" }
    null   = { source = "hashicorp/null" }
  }
}
variable "cidr" {}
variable "token" { sensitive = true }
variable "unrelated" {}

locals {
  # The network's name.
  name = "net-${var.cidr}"
  both = file("note.txt")
}

resource "random_id" "net" {
  for_each    = toset(["a", "b"])
  byte_length = 4
  keepers     = { name = local.name, note = local.both }
}

resource "random_password" "net" {
  length  = 16
  keepers = { token = var.token }
}

module "net" {
  source = "./child"
  text   = random_id.net["a"].hex
}

resource "terraform_data" "app" {
  for_each         = toset(["a", "b"])
  triggers_replace = [random_id.net[each.key].hex, random_password.net.result, module.net.text, local.both]
  depends_on       = [random_id.net]
}

resource "null_resource" "unrelated" {}

output "app" { value = terraform_data.app["a"].id }
output "net" { value = module.net.text }
`}
}

var networkSplit = []string{"*.net", "$1.net", "--to", "../network", "--write-config"}

func TestSplitOffWhatTheRestReads(t *testing.T) {
	inBothTools(t, func(t *testing.T, tool string) {
		p := newApplied(t, tool, wholeRootModule())
		before := p.sources()
		untouched := p.repository()
		p.MustSurgeon(append([]string{"mv", "--dry-run"}, networkSplit...)...)
		if _, err := os.Stat(p.at("../network").Dir); err == nil || !maps.Equal(untouched, p.repository()) {
			t.Error("a dry run has written something")
		}

		result := p.mv("Verified", networkSplit...)
		network := p.at("../network")
		network.wantClean()
		p.wantClean()
		network.wantFile("terraform.tfvars", "cidr = \"10.1.0.0/16\" # ours\ntoken = \""+splitPassword+"\"\n")
		network.wantFile(".gitignore", "/terraform.tfvars\n")
		network.wantFile("outputs.tf", `output "random_id_net_hex" {
  value = { for key, item in random_id.net : key => item.hex }
}

output "random_password_net_result" {
  value     = random_password.net.result
  sensitive = true
}

output "net_text" {
  value = module.net.text
}
`)
		const outputs = "data.terraform_remote_state.network.outputs."
		for _, want := range []string{outputs + "random_id_net_hex[each.key],", "sensitive(" + outputs + "random_password_net_result)"} {
			if !strings.Contains(p.Read("main.tf"), want) || strings.Contains(p.Read("main.tf"), "network's name") {
				t.Errorf("no %s, or an unused local, in:\n%s", want, p.Read("main.tf"))
			}
		}
		if lock := network.Read(".terraform.lock.hcl"); !strings.Contains(lock, "hashicorp/random") || strings.Contains(lock+network.Read("versions.tf"), "hashicorp/null") {
			t.Errorf("the providers are not those that it needs:\n%s", lock)
		}
		if strings.Contains(result.Stdout+result.Stderr, splitPassword) {
			t.Errorf("a secret is shown: %s", result)
		}
		p.wantUndoneTo(before)
		p.mv("Verified", networkSplit...)
	})
}

func TestSplitOffWhatReadsTheRest(t *testing.T) {
	t.Parallel()
	p := newApplied(t, "terraform", wholeRootModule())
	p.refusesMove(1, []string{"would read each other", "module.net reads random_id.net (main.tf line 31)", "terraform_data.app reads module.net"},
		"module.net", "module.net", "--to", "../middle", "--write-config")

	p.says(p.mv("Verified", "terraform_data.app", "terraform_data.web", "--to", "../apps", "--write-config"), "These outputs go to", "app.")
	apps := p.at("../apps")
	apps.wantClean()
	p.wantClean()
	apps.MustRun("output", "app")

	// What the destination read through an output is now its own.
	p.mv("Verified", "module.net", "module.net", "--to", "../apps", "--write-config")
	apps.wantClean()
	p.wantClean()
	if !strings.Contains(apps.Read("main.tf"), ", module.net.text, ") {
		t.Errorf("it still reads the module through the source:\n%s", apps.Read("main.tf"))
	}
}

func TestASplitServesLaterWorkspacesAndIsUndoneWithItsVariables(t *testing.T) {
	t.Parallel()
	p := newAdoptee(t, "terraform", map[string]string{"envs/all.tfvars": "size = 2", "main.tf": `variable "size" {}
variable "own" {}
resource "terraform_data" "net" { input = "${terraform.workspace}-${var.size}" }
resource "terraform_data" "app" { input = [terraform_data.net.output, var.own] }
`})
	p.MustRun("workspace", "new", "prod")
	p.MustRun("apply", "-auto-approve", "-var-file=envs/all.tfvars", "-var=own=1")
	variables := []string{"--var-file", "envs/all.tfvars", "--var", "own=1"}
	p.says(p.mv("Verified", slices.Concat(networkSplit, variables)...), "--var-file")
	p.MustSurgeon(append([]string{"undo", "--dry-run"}, variables...)...)

	network := p.at("../network")
	network.Init()
	network.MustRun("workspace", "new", "staging")
	network.MustRun("apply", "-auto-approve", "-var=size=3")
	p.MustRun("workspace", "new", "staging")
	p.says(p.MustRun("plan", "-var=size=3", "-var=own=1"), "staging-3")
}

func TestASplitPassesNullAndTakesNoNamesakeOrOtherWorkspace(t *testing.T) {
	t.Parallel()
	const shared = "resource \"terraform_data\" \"db\" {}\nlocals { db = terraform_data.db.id }\n"
	p := newApplied(t, "tofu", map[string]string{
		"../dev/main.tf": shared, "remote_state.tofu": "# Hides remote_state.tf.\n",
		"main.tf": shared + `resource "terraform_data" "net" {}
resource "terraform_data" "app" { triggers_replace = [terraform_data.net.output, terraform_data.net.id] }
resource "terraform_data" "job" { input = local.db }
`})
	p.refusesMove(1, []string{"local.db is needed"}, "*.job", "*.job", "--to", "../dev", "--write-config")
	p.mv("Verified", networkSplit...)
	p.wantClean()

	p.MustRun("workspace", "new", "staging")
	p.MustRun("apply", "-auto-approve", "-target=terraform_data.job")
	p.MustRun("workspace", "select", "default")
	p.refusesMove(1, []string{"workspace staging manages terraform_data.job too"}, "*.job", "*.job", "--to", "../jobs", "--write-config", "--emit")
}

func TestASplitKeepsValuesProvidersPathsAndTheBackend(t *testing.T) {
	t.Parallel()
	p := newApplied(t, "terraform", map[string]string{
		"terraform.tfvars": `stage = "prod"`, "scripts/mark.sh": "touch marked\n", "rooted/main.tf": `resource "terraform_data" "a" { input = path.root }`,
		"main.tf": `terraform {
  backend "local" { path = "../safe/prod/terraform.tfstate" }
}
provider "tls" {
  proxy {
    url      = "http://127.0.0.1:9/prod"
    username = "ops"
    password = "not-a-real-password"
  }
}
variable "stage" {}
variable "token" {
  sensitive = true
  default   = <<-T
    not-a-real-default
  T
}
resource "tls_private_key" "job" { algorithm = "ED25519" }
resource "terraform_data" "job" {
  input = [var.stage, var.token]
  provisioner "local-exec" { command = "sh ${path.module}/scripts/mark.sh" }
  provisioner "local-exec" {
    when        = destroy
    working_dir = "scripts"
    command     = "sh mark.sh"
  }
}
module "rooted" { source = "./rooted" }
`, "../dev/terraform.tfvars": `stage = "dev"`, "../dev/main.tf": "variable \"stage\" {}\nprovider \"tls\" {}\n"})
	p.refusesMove(1, []string{"var.stage is needed", "provider.tls as the source configures it"}, "*.job", "*.job", "--to", "../dev", "--write-config")
	p.refusesMove(1, []string{"terraform_data.a reads path.root"}, "module.rooted", "module.rooted", "--to", "../jobs", "--write-config")

	if result := p.mv("Verified", "*.job", "*.job", "--to", "../jobs", "--write-config"); strings.Contains(result.Stdout, "not-a-real") {
		t.Errorf("a secret is shown: %s", result)
	}
	jobs := p.at("../jobs")
	jobs.wantClean()
	if !strings.Contains(jobs.Read("backend.tf"), `"../safe/prod/jobs/terraform.tfstate"`) {
		t.Errorf("the backend is:\n%s", jobs.Read("backend.tf"))
	}
	jobs.MustRun("apply", "-auto-approve", "-replace=terraform_data.job")
	p.wantFile("scripts/marked", "")
}

func TestAMoveToAStateThatTheSourceReadsIsVerified(t *testing.T) {
	t.Parallel()
	const net = `resource "random_id" "net" { byte_length = 4 }` + "\n"
	p := newApplied(t, "terraform", map[string]string{"main.tf": net + `resource "terraform_data" "app" { triggers_replace = random_id.net.hex }`})
	p.Write("main.tf", `variable "stack" { default = "network" }
data "terraform_remote_state" "all" {
  for_each = toset([var.stack])
  backend  = "local"
  config   = { path = "${path.module}/../${each.key}/terraform.tfstate" }
}
resource "terraform_data" "app" { triggers_replace = data.terraform_remote_state.all["network"].outputs.hex }`)
	network := p.at("../network")
	network.Write("main.tf", net+`output "hex" { value = random_id.net.dec }`)
	network.Init()
	p.refusesMove(2, []string{"terraform_data.app"}, "random_id.net", "random_id.net", "--to", "../network")

	network.Write("main.tf", net+`output "hex" { value = random_id.net.hex }`)
	p.mv("Verified", "random_id.net", "random_id.net", "--to", "../network")
	network.wantClean()
	p.wantClean()
}

func TestAReaderThatBreaksFailsTheWrite(t *testing.T) {
	t.Parallel()
	p := newApplied(t, "terraform", wholeRootModule())
	reader := p.at("../reader")
	reader.Write("main.tf", `data "terraform_remote_state" "it" {
  backend = "local"
  config  = { path = "../project/terraform.tfstate" }
}
resource "terraform_data" "dns" { input = data.terraform_remote_state.it.outputs.app }`)
	reader.Init()
	reader.apply()
	p.refusesMove(2, []string{"root module ../reader", "Others read the outputs"}, "terraform_data.app", "terraform_data.app", "--to", "../apps", "--write-config")

	p.Write("main.tf", strings.ReplaceAll(p.Read("main.tf"), "\noutput", "\n# output"))
	p.wantExit(p.Surgeon("rm", "output.app", "--yes"), 2, "root module ../reader")
	p.says(p.MustSurgeon("rm", "output.net", "--dry-run"), "Verified", "../reader")

	reader.Write("job.tf", `resource "terraform_data" "job" {
  provisioner "local-exec" { command = "echo ${data.terraform_remote_state.it.outputs.net}" }
}`)
	reader.apply()
	p.wantExit(p.Surgeon("rm", "output.net", "--yes"), 2, "Not verified", "names the output net")
}

func newAppliedUnit(t *testing.T, files map[string]string) adoptee {
	files["../.git/HEAD"] = ""
	files["../root.hcl"] = `remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_parent_terragrunt_dir()}/states/${path_relative_to_include()}.tfstate" }
}`
	p := adoptee{testenv.NewProject(t, "terraform", files), t}
	p.Env = append(p.Env, "TG_TF_PATH="+p.Tool, "TG_NON_INTERACTIVE=true", "TG_NO_AUTO_PROVIDER_CACHE_DIR=true",
		"PATH="+filepath.Dir(testenv.Tool(t, "terragrunt"))+string(os.PathListSeparator)+testenv.Getenv(p.Env, "PATH"))
	p.Tool = testenv.Tool(t, "terragrunt")
	p.apply()
	return p
}

func TestSplitsATerragruntUnit(t *testing.T) {
	t.Parallel()
	const module = `variable "size" {}
resource "random_id" "net" {
  count       = 2
  byte_length = var.size
}
resource "random_password" "net" { length = 12 }
resource "terraform_data" "app" {
  triggers_replace = [random_id.net[*].hex, random_password.net.result]
  depends_on       = [random_id.net, random_password.net]
}
output "app" { value = terraform_data.app.id }
`
	const unit = `include "root" { path = find_in_parent_folders("root.hcl") }

terraform { source = "../modules/all" }

inputs = {
  size = 4
}
`
	for _, c := range []struct{ name, pattern, reader string }{{"network", "*.net", "."}, {"apps", "*.app", "../apps"}} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			p := newAppliedUnit(t, map[string]string{"terragrunt.hcl": unit, "../modules/all/main.tf": module})
			before := p.sources()
			p.mv("Verified", c.pattern, c.pattern, "--to", "../"+c.name, "--write-config")
			p.MustRun("plan", "-detailed-exitcode")
			p.at("../"+c.name).MustRun("plan", "-detailed-exitcode")
			if text := p.at(c.reader).Read("terragrunt.hcl"); !strings.Contains(text, ".outputs.random_password_net_result\n") {
				t.Errorf("the reading unit has:\n%s", text)
			}
			if sources := fmt.Sprint(p.sources()); strings.Contains(sources, "tuple(") || !strings.Contains(sources, "type = any") {
				t.Errorf("a type holds today's length:\n%s", sources)
			}
			p.MustSurgeon("undo", "--yes")
			after := p.sources()
			after["project/.terraform.lock.hcl"] = before["project/.terraform.lock.hcl"] // Terragrunt's own init has pruned it.
			if diff := cmp.Diff(before, after); diff != "" {
				t.Errorf("after undo:\n%s", diff)
			}
			p.MustRun("plan", "-detailed-exitcode")
		})
	}
}

func TestTerragruntUnitsArePlannedAgainstNewOutputs(t *testing.T) {
	t.Parallel()
	const net = `resource "random_id" "net" { byte_length = 4 }` + "\n"
	const remoteState = `include "root" { path = find_in_parent_folders("root.hcl") }` + "\n"
	p := newAppliedUnit(t, map[string]string{
		"terragrunt.hcl": remoteState, "main.tf": net + `resource "terraform_data" "app" { triggers_replace = random_id.net.hex }`,
	})
	p.mv("Verified", "terraform_data.app", "terraform_data.web", "--write-config")

	network := p.at("../network")
	network.Write("terragrunt.hcl", remoteState)
	network.Write("main.tf", net+`output "hex" { value = random_id.net.hex }`)
	p.Write("main.tf", "variable \"hex\" {}\n"+`resource "terraform_data" "web" { triggers_replace = var.hex }`)
	p.Write("terragrunt.hcl", remoteState+`dependency "network" {
  config_path  = "../network"
  mock_outputs = { hex = "mock" }
}
inputs = { hex = dependency.network.outputs.hex }`)
	p.mv("Verified", "random_id.net", "random_id.net", "--to", "../network")
	p.MustRun("plan", "-detailed-exitcode")

	network.Write("main.tf", net+`output "other" { value = 1 }`)
	network.wantExit(network.Surgeon("rm", "output.hex", "--yes"), 2, "unit ../project")
}

func TestAKillAtEachStepOfASplitLosesNothing(t *testing.T) {
	t.Parallel()
	p := newApplied(t, "terraform", wholeRootModule())
	original := p.repository()
	var finished map[string]string
	for step, killed := 0, true; killed; step++ {
		if err := os.RemoveAll(p.at("../network").Dir); err != nil {
			t.Fatal(err)
		}
		for name := range p.repository() {
			_ = os.Remove(filepath.Join(p.Dir, "..", name))
		}
		for name, content := range original {
			p.at("..").Write(name, content)
		}
		killed = p.killAtStep(step, append([]string{"mv", "--yes"}, networkSplit...)...)
		if killed {
			p.MustSurgeon(append([]string{"mv", "--yes"}, networkSplit...)...)
		}
		stored := len(p.state().Objects()) + len(p.at("../network").state().Objects())
		if finished == nil {
			finished = p.sources()
		}
		if diff := cmp.Diff(finished, p.sources()); diff != "" || stored != 7 {
			t.Fatalf("after a kill at step %d there are %d objects, and the files differ:\n%s", step, stored, diff)
		}
	}
	p.wantClean()
	p.at("../network").wantClean()
}

// killAtStep counts the steps of the transaction from 0. It reports false if the command ended before that one.
func (p adoptee) killAtStep(step int, args ...string) (killed bool) {
	cmd := p.SurgeonCommand(args...)
	cmd.Env = append(cmd.Env, fault.PauseVar+"=1")
	input, inputErr := cmd.StdinPipe()
	log, logErr := cmd.StderrPipe()
	if err := errors.Join(inputErr, logErr, cmd.Start()); err != nil {
		p.t.Fatal(err)
	}
	for lines := bufio.NewScanner(log); !killed && lines.Scan(); {
		name, paused := strings.CutPrefix(lines.Text(), fault.Paused)
		counts := strings.HasPrefix(name, "txn.")
		if paused && counts && step == 0 {
			killed = cmd.Process.Kill() == nil
		} else if paused {
			_, _ = fmt.Fprintln(input)
		}
		if paused && counts {
			step--
		}
	}
	if err := cmd.Wait(); err != nil && !killed {
		p.t.Fatal(err)
	}
	return killed
}

func TestSplitByBlocksWritesNoState(t *testing.T) {
	t.Parallel()
	moto := testenv.StartMoto(t)
	p := newApplied(t, "terraform", map[string]string{"main.tf": `resource "aws_iam_role" "ci" {
  name               = "ci"
  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { AWS = "*" } }] })
}
resource "aws_iam_policy" "ci" {
  name   = "ci"
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "*" }] })
}
resource "aws_iam_role_policy_attachment" "ci" {
  role       = aws_iam_role.ci.name
  policy_arn = aws_iam_policy.ci.arn
}
resource "terraform_data" "app" { input = aws_iam_role.ci.arn }
`}, moto.Env()...)
	p.refusesMove(1, []string{"only the state knows of terraform_data.app"}, "terraform_data.app", "terraform_data.app", "--to", "../app", "--write-config", "--emit")
	stored := p.Read("terraform.tfstate")
	p.mv("Expected", "aws_*", "aws_*", "--to", "../iam", "--write-config", "--emit")
	p.wantFile("terraform.tfstate", stored)
	iam := p.at("../iam")
	iam.Init()
	p.says(iam.MustRun("apply", "-auto-approve", "-no-color"), "3 imported, 0 added, 0 changed, 0 destroyed")
	p.wantExit(p.Surgeon("undo", "--yes"), 1, "have been applied in "+iam.Dir)
	p.says(p.MustRun("apply", "-auto-approve", "-no-color"), "0 added, 0 changed, 0 destroyed")
	p.wantExit(p.Surgeon("undo", "--yes"), 1, "have been applied in")
	iam.wantClean()
	p.wantClean()
}

func TestSplitsTheSampleAccountOnS3(t *testing.T) {
	t.Parallel()
	a := newBrownfield(t, "terraform", "brownfield.py")
	a.moto.Python(t, `boto3.client("s3").create_bucket(Bucket="states")`)
	a.Write("backend.tf", `terraform {
  backend "s3" {
    bucket         = "states"
    key            = "prod/terraform.tfstate"
    use_path_style = true
    use_lockfile   = true
  }
}
`)
	a.Init()
	a.run(0, "adopt", "--from", a.inventory, "--yes")
	var moves strings.Builder
	for _, kind := range []string{"vpc", "subnet", "internet_gateway", "route_table", "route_table_association", "security_group"} {
		fmt.Fprintf(&moves, "aws_%s.* aws_%[1]s.*\n", kind)
	}
	a.Write("network.txt", moves.String())
	before := a.sources()
	a.mv("Verified", "--from", "network.txt", "--to", "../network", "--write-config")
	network := a.at("../network")
	network.wantClean()
	a.wantClean()
	if listed := network.MustRun("state", "list").Stdout; strings.Count(listed, "\n") != 15 || !strings.Contains(network.Read("backend.tf"), `"prod/network/terraform.tfstate"`) {
		t.Errorf("the network has:\n%s%s", listed, network.Read("backend.tf"))
	}

	// OpenTofu plans copies, since its init rewrites the lock files.
	copies := adoptee{testenv.NewProject(t, "tofu", nil), t}
	copies.Env = append(copies.Env, a.moto.Env()...)
	for name, content := range a.sources() {
		if !strings.HasSuffix(name, ".lock.hcl") {
			copies.at("..").Write(name, content)
		}
	}
	copies.wantClean()
	copies.at("../network").wantClean()
	a.wantUndoneTo(before)
}
