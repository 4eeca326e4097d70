package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func TestReplaceProviderAgreesWithTerraform(t *testing.T) {
	t.Parallel()
	var resources []string
	for i, provider := range []string{
		`provider["registry.terraform.io/hashicorp/aws"]`, `module.m.provider["registry.terraform.io/hashicorp/aws"].west`,
		`provider["example.com/hashicorp/aws"]`, `provider["registry.terraform.io/-/null"]`, `module.m.provider.null.old`,
	} {
		resources = append(resources, fmt.Sprintf(`{"module":"module.m","mode":"managed","type":"t","name":"r%d","provider":%q,"instances":[{"attributes":{"id":"%[1]d"}}]}`, i, provider))
	}
	state := stateOf(resources)
	p := testenv.NewProject(t, "terraform", map[string]string{"ours.tfstate": state, "terraform.tfstate": state})
	for _, pair := range [][2]string{{"-/null", "hashicorp/null"}, {"hashicorp/aws", "Acme/aws"}, {"acme/aws", "aws"}, {"example.com/hashicorp/aws", "example.org:8443/a/b"}, {"null", "acme/nothing"}} {
		p.MustRun("state", "replace-provider", "-auto-approve", "--", pair[0], pair[1])
		p.MustSurgeon("replace-provider", "--state=ours.tfstate", "--yes", "--", pair[0], pair[1])
		if d := cmp.Diff(objectsIn(t, p.Read("terraform.tfstate")), objectsIn(t, p.Read("ours.tfstate"))); d != "" {
			t.Fatalf("%v (-Terraform +ours):\n%s", pair, d)
		}
	}
}

func TestReplaceProviderCuresALostProviderInstance(t *testing.T) {
	t.Parallel()
	const config = `
provider "null" {
  alias    = "%s"
  for_each = toset(["a", "b"])
}
`
	p := testenv.NewProject(t, "tofu", map[string]string{"providers.tf": fmt.Sprintf(config, "old"), "main.tf": `
resource "null_resource" "r" {
  for_each = { a = 1, b = 2 }
  provider = null.old[each.key]
}`})
	p.Init()
	p.MustRun("apply", "-auto-approve")
	p.Write("providers.tf", fmt.Sprintf(config, "new"))
	p.Write("main.tf", "")
	expect(t, p.Run("plan"), 1, "Provider configuration not present")

	expect(t, p.Surgeon("replace-provider", `null.old["a"]`, `null.new["a"]`, "--yes"), 1, "name all of null_resource.r")
	// The plan destroys the orphans, and there is no plan before to show that it was meant to.
	expect(t, p.Surgeon("replace-provider", "null.old", "null.new[*]", "--yes"), 2, "destroy")
	p.MustSurgeon("replace-provider", "null.old", "null.new[*]", "--yes", "--verify=off")
	expect(t, p.Run("plan", "-no-color"), 0, "2 to destroy")
	p.MustSurgeon("replace-provider", "null.new", "null", "--yes")
	if state := p.Read("terraform.tfstate"); strings.Count(state, `"provider":`) != 1 {
		t.Errorf("want one provider, on the resource:\n%s", state)
	}
}

func TestRemovingAndRebindingWithTerraform011(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	for name, source := range map[string]string{"terraform.tfstate": "terraform.tfstate", "main.tf": "old/main.tf", "worker/main.tf": "old/worker/main.tf"} {
		files[name] = fileText(t, testenv.Fixture(t, filepath.Join("legacy/deposed-011", source)))
	}
	p := testenv.NewProject(t, "terraform-0.11.14", files)
	p.Init()
	p.MustSurgeon("promote", "null_resource.swap", "--deposed", "00000001", "--yes")
	expect(t, p.Surgeon("rm", "null_resource.swap", "--all-deposed", "--yes"), 0, "5176795351582028483  (null_resource.swap, deposed")
	expect(t, p.Surgeon("rm", "module.worker", "--yes"), 2, "Still in the configuration")
	expect(t, p.Surgeon("taint", "module.worker", "--yes"), 0, "Expected")
	expect(t, p.Run("plan", "-no-color"), 0, "random_pet.name (tainted)")
	p.MustSurgeon("untaint", "module.worker", "--yes")

	p.Write("worker/main.tf", `resource "random_pet" "name" {}`)
	p.Write("providers.tf", `provider "random" {}`)
	expect(t, p.Surgeon("replace-provider", "random", "hashicorp/random", "--yes"), 1, "upgrade it first")
	p.MustSurgeon("replace-provider", "module.worker.random.inner", "random", "--yes")
	expect(t, p.Run("plan", "-detailed-exitcode"), 0)
	if state := p.Read("terraform.tfstate"); !strings.Contains(state, `"provider": "provider.random"`) {
		t.Errorf("want the root module's provider:\n%s", state)
	}
}

func TestAProviderThatOnlyTheScratchCopyHasNeedsAnInit(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": `resource "null_resource" "r" {}`})
	p.Init()
	p.MustRun("apply", "-auto-approve")
	expect(t, p.Surgeon("replace-provider", "null", "registry.opentofu.org/hashicorp/null", "--yes", "--allow-unverified"), 0,
		"run `terraform init` before your own plan: the root module has not installed registry.opentofu.org/hashicorp/null.",
		"the configuration gives another provider to null_resource.r")
	expect(t, p.Run("plan"), 1, "Missing required provider")
	if undone := p.MustSurgeon("undo", "--yes"); strings.Contains(undone.Stdout, "terraform init") {
		t.Errorf("the way back needs no init:\n%s", undone)
	}
}
