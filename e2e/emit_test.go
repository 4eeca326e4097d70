package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// renamedBlock has applied terraform_data.a, whose block is now called c.
func renamedBlock(t *testing.T, tool string) *testenv.Project {
	t.Helper()
	p := testenv.NewProject(t, tool, map[string]string{"main.tf": `resource "terraform_data" "a" {}`})
	p.Init()
	p.MustRun("apply", "-auto-approve")
	p.Write("main.tf", `resource "terraform_data" "c" {}`)
	return p
}

func TestEmitRefusesBlocksThatWouldNotSaveTheObject(t *testing.T) {
	t.Parallel()
	p := renamedBlock(t, "terraform")
	expect(t, p.Surgeon("mv", "terraform_data.a", "terraform_data.typo", "--emit", "--yes"), 2, "Failed")
	for _, name := range []string{".moved.tf", "moved.tofu", "moved.tf.json", "moved_override.tf", "sub/moved.tf"} {
		expect(t, p.Surgeon("mv", "terraform_data.a", "terraform_data.c", "--emit", "--out", name, "--yes", "--verify=off"), 1, "new blocks cannot go to")
	}
	p.Write("earlier.tf", "moved {\n from = terraform_data.a\n to = terraform_data.b\n}")
	expect(t, p.Surgeon("rm", "terraform_data.a", "--emit", "--yes"), 2, "do not save every object")
	expect(t, p.Surgeon("mv", "terraform_data.a", "terraform_data.b", "--emit", "--yes"), 2, "has already", "do not save every object")
	p.Write("earlier.tf", "/* open")
	expect(t, p.Surgeon("mv", "terraform_data.a", "terraform_data.c", "--emit", "--out", "earlier.tf", "--yes", "--verify=off"), 1, "reading the configuration")
	p.Write("earlier.tf", "")
	bare := t.TempDir()
	if err := os.WriteFile(filepath.Join(bare, "copy.tfstate"), []byte(p.Read("terraform.tfstate")), 0o600); err != nil {
		t.Fatal(err)
	}
	expect(t, p.Surgeon("-C", bare, "--state", "copy.tfstate", "rm", "terraform_data.a", "--emit", "--yes"), 1, "has no configuration")
	expect(t, p.Surgeon("-C", bare, "--state", "copy.tfstate", "adopt", "terraform_data.b", "b", "--emit", "--yes"), 1, "has no configuration")
	if plan := p.MustRun("plan", "-no-color").Stdout; !strings.Contains(plan, "terraform_data.a will be destroyed") {
		t.Errorf("a refused block was written:\n%s", plan)
	}
}

func TestNewBlocksGoWhereOpenTofuReadsThem(t *testing.T) {
	t.Parallel()
	p := renamedBlock(t, "tofu")
	for _, name := range []string{"moved", "removed", "imports", "adopted"} {
		p.Write(name+".tofu", "# earlier\n")
	}
	surgeon := func(args ...string) testenv.Result { return p.Surgeon(append(args, "--terraform", p.Tool, "--yes")...) }
	expect(t, surgeon("mv", "terraform_data.a", "terraform_data.c", "--emit", "--out", "main.tofu"), 1, `would ignore "main.tf"`)
	expect(t, surgeon("mv", "terraform_data.a", "terraform_data.c", "--emit"), 0, "moved.tofu")
	expect(t, p.Run("apply", "-auto-approve", "-no-color"), 0, "0 added, 0 changed, 0 destroyed")

	p.Write("main.tf", "")
	expect(t, surgeon("rm", "terraform_data.c", "--emit"), 0, "removed.tofu")
	p.Write("main.tf", `resource "terraform_data" "e" {}`)
	expect(t, surgeon("adopt", "terraform_data.d", "one"), 0, "adopted.tofu")
	expect(t, surgeon("adopt", "terraform_data.e", "two", "--emit"), 0, "imports.tofu")
	expect(t, p.Run("plan", "-no-color"), 0, "1 to import, 0 to add, 0 to change, 0 to destroy")
}
