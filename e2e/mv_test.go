package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// The dependants can be told apart only by their parents' IDs, two levels deep.
const refactoredResources = `
resource "terraform_data" "network" {
  input = "10.0.0.0/16"
}
resource "terraform_data" "subnet" {
  count            = 2
  triggers_replace = "${terraform_data.network.id}-${count.index}"
}
resource "terraform_data" "server" {
  for_each         = { web = 0, "db.*" = 1 }
  input            = "server"
  triggers_replace = terraform_data.subnet[each.value].id
}
`

func appliedProject(t *testing.T, tool string, files map[string]string) *testenv.Project {
	t.Helper()
	p := testenv.NewProject(t, tool, files)
	p.Init()
	p.MustRun("apply", "-auto-approve")
	return p
}

func TestInferAfterMovingIntoAModule(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"terraform", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			p := appliedProject(t, tool, map[string]string{"main.tf": refactoredResources})
			p.Write("app/main.tf", refactoredResources)
			p.Write("main.tf", `module "app" { source = "./app" }`)
			p.Init()
			before := p.Read("terraform.tfstate")

			expect(t, p.Surgeon("mv", "--infer", "--emit", "--yes"), 0, "Matched 5 objects", "Verified")
			if blocks := p.Read("moved.tf"); strings.Count(blocks, "moved {") != 3 || strings.Contains(blocks, "[") || p.Read("terraform.tfstate") != before {
				t.Fatalf("want a block for each resource and the state as it was, got:\n%s", blocks)
			}
			expect(t, p.Run("plan", "-no-color"), 0, "0 to add, 0 to change, 0 to destroy")

			p.Write("moved.tf", "")
			got := p.Surgeon("mv", "--infer", "--yes", "--verify=clean")
			expect(t, got, 0, "Matched 5 objects", "Verified")
			if plans := strings.Count(got.Stderr, "Planning"); plans != 4 {
				t.Errorf("want one plan, one for each of 3 levels and none more to verify, got %d:\n%s", plans, got)
			}
			p.MustRun("plan", "-detailed-exitcode")
		})
	}
}

func TestInferExplainsWhatItLeaves(t *testing.T) {
	t.Parallel()
	const resources = `
resource "terraform_data" "twin" {
  count = 2
  input = "same"
}
resource "terraform_data" "tagged" {
  input = { size = "large", team = "old", pin = sensitive("first-hidden") }
}
`
	p := appliedProject(t, "terraform", map[string]string{"main.tf": resources})
	p.Write("app/main.tf", strings.NewReplacer(`team = "old",`, "", "first-", "second-").Replace(resources))
	p.Write("main.tf", `module "app" { source = "./app" }`)
	p.Init()

	got := p.Surgeon("mv", "--infer", "--yes", "--json")
	expect(t, got, 2, `"cause": "tie"`, `"cause": "differs"`, `"path": "input.team"`, `"path": "input.pin"`, `"written": false`)
	var document struct{ Matches, Unmatched []json.RawMessage }
	if err := json.Unmarshal([]byte(got.Stdout), &document); err != nil || len(document.Matches) != 0 || len(document.Unmatched) != 1 {
		t.Errorf("want no match and one type left (%v):\n%s", err, got)
	}
	accepted := p.Surgeon("mv", "--infer", "--yes", "--by-name", "--ignore", "terraform_data.input.team", "--ignore", "*.input.pin")
	expect(t, accepted, 0, "Matched 3 objects", "by name and key", "still differs after the move", `input.team: "old" -> null`, "Written")
	if strings.Contains(got.String()+accepted.String(), "-hidden") {
		t.Errorf("a secret was shown:\n%s\n%s", got, accepted)
	}
	expect(t, p.Run("plan", "-no-color"), 0, "0 to add, 1 to change, 0 to destroy")
}

func TestInferDropsAMoveThatPlansAReplacement(t *testing.T) {
	t.Parallel()
	p := appliedProject(t, "terraform", map[string]string{"main.tf": `
resource "terraform_data" "old" {
  input            = "app"
  triggers_replace = "v1"
}`})
	p.Write("main.tf", `
resource "terraform_data" "release" {}
resource "terraform_data" "new" {
  input            = "app"
  triggers_replace = terraform_data.release.id
}`)
	expect(t, p.Surgeon("mv", "--infer", "--yes"), 2, "the plan would then replace it", `triggers_replace: "v1" -> (known after apply)`, "Nothing to change")
}

func TestInferRespectsProviderConfigurations(t *testing.T) {
	t.Parallel()
	const alias = "provider \"random\" { alias = \"west\" }\n"
	p := appliedProject(t, "terraform", map[string]string{"main.tf": alias + `
resource "random_pet" "old" {
  provider = random.west
  prefix   = "a"
}`})
	const renamed = `resource "random_pet" "new" { prefix = "a" }`
	p.Write("main.tf", alias+renamed)
	expect(t, p.Surgeon("mv", "--infer", "--yes"), 2, `provider: "hashicorp/random.west" -> "hashicorp/random"`)

	p.Write("main.tf", renamed)
	expect(t, p.Surgeon("mv", "--infer", "--yes"), 1, "provider block that is gone", "replace-provider FROM TO --verify=off")
	p.MustSurgeon("replace-provider", "random.west", "random", "--verify=off", "--yes")
	expect(t, p.Surgeon("mv", "--infer", "--yes", "--verify=clean", "--reuse", "random_pet.old"), 0, "Matched 1 object", "Written")
}

// This provider stores blanks for arguments that were left out, and keeps blocks in sets.
func TestInferWithTheAWSProvider(t *testing.T) {
	t.Parallel()
	const provider = "provider \"aws\" { region = \"us-east-1\" }\n"
	const resources = `
resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
resource "aws_security_group" "web" {
  name   = "web"
  vpc_id = aws_vpc.main.id
  dynamic "ingress" {
    for_each = [443, 80]
    content {
      from_port   = ingress.value
      to_port     = ingress.value
      protocol    = "tcp"
      cidr_blocks = [aws_vpc.main.cidr_block]
    }
  }
}
`
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": provider + resources})
	p.Env = append(p.Env, testenv.StartMoto(t).Env()...)
	p.Init()
	p.MustRun("apply", "-auto-approve")
	p.Write("net/main.tf", resources)
	p.Write("main.tf", provider+`module "net" { source = "./net" }`)
	p.MustRun("get")
	expect(t, p.Surgeon("mv", "--infer", "--yes", "--verify=clean"), 0, "Matched 2 objects", "Written")
}
