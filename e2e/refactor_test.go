package e2e_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// newApplied is a root module in a repository of its own, after its first apply.
func newApplied(t *testing.T, tool string, files map[string]string, env ...string) adoptee {
	t.Helper()
	files["../.git/HEAD"] = "ref: refs/heads/main\n"
	files["../.git/objects/keep"] = ""
	files["../.git/refs/keep"] = ""
	p := newAdoptee(t, tool, files, env...)
	p.apply()
	return p
}

func (p adoptee) apply() { p.MustRun("apply", "-auto-approve", "-no-color") }

// at is another root module, by its path from this one.
func (p adoptee) at(dir string) adoptee {
	other := *p.Project
	other.Dir = filepath.Join(p.Dir, dir)
	return adoptee{&other, p.t}
}

func (p adoptee) wantClean() {
	p.t.Helper()
	p.Init()
	p.MustRun("plan", "-detailed-exitcode", "-no-color")
}

// repository has the content of every file around the root module, but for what init installs.
func (p adoptee) repository() map[string]string {
	return p.at("..").filesOutside(func(path string) bool {
		return slices.Contains([]string{".terraform", ".terragrunt-cache"}, filepath.Base(path))
	})
}

func (p adoptee) sources() map[string]string {
	files := p.repository()
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.Contains(name, ".tfstate") })
	return files
}

// mv must end in the verdict.
func (p adoptee) mv(verdict string, args ...string) testenv.Result {
	p.t.Helper()
	result := p.MustSurgeon(append([]string{"mv", "--yes"}, args...)...)
	p.says(result, verdict+":")
	return result
}

// refusesMove wants the exit code, the words and every file as it was.
func (p adoptee) refusesMove(code int, words []string, args ...string) {
	p.t.Helper()
	before := p.repository()
	p.wantExit(p.Surgeon(append([]string{"mv", "--yes"}, args...)...), code, words...)
	if diff := cmp.Diff(before, p.repository()); diff != "" {
		p.t.Errorf("mv %q changed files:\n%s", args, diff)
	}
}

func (p adoptee) wantFile(name, want string) {
	p.t.Helper()
	if diff := cmp.Diff(want, p.Read(name)); diff != "" {
		p.t.Errorf("%s:\n%s", name, diff)
	}
}

func (p adoptee) wantUndoneTo(before map[string]string) {
	p.t.Helper()
	p.MustSurgeon("undo", "--yes")
	if diff := cmp.Diff(before, p.sources()); diff != "" {
		p.t.Errorf("after undo:\n%s", diff)
	}
	p.wantClean()
}

const renamedConfiguration = "resource \"terraform_data\" \"old\"   { input = \"a\" } # terraform_data.old stays in a comment\r\n" + `
resource "terraform_data" "older" {
  count      = 2
  input      = "id-${terraform_data.old.id} ${join("", [for terraform_data in [{ old = "x" }] : terraform_data.old])}"
  depends_on = [terraform_data.old]
  lifecycle {
    replace_triggered_by = [terraform_data.old.output]
  }
}
moved {
  from = terraform_data.oldest
  to   = terraform_data.old
}
module "child" {
  source = "./child"
  text   = <<-T
    ${resource.terraform_data.old.output}
  T
}
output "o" { value = [terraform_data.old.output, module.child.text, terraform_data.older[*].id] }
`

const childModule = `variable "text" {}
resource "terraform_data" "inner" { input = var.text }
output "text" { value = terraform_data.inner.output }
`

func TestRenameRewritesTheBlockAndEveryReference(t *testing.T) {
	inBothTools(t, func(t *testing.T, tool string) {
		p := newApplied(t, tool, map[string]string{"main.tf": renamedConfiguration, "child/main.tf": childModule})
		before := p.sources()
		p.mv("Verified", "terraform_data.old", "terraform_data.new", "--write-config")
		p.wantFile("main.tf", strings.NewReplacer(
			`"old"  `, `"new"  `, "old.id", "new.id", "old.output", "new.output", "[terraform_data.old]", "[terraform_data.new]", "= terraform_data.old\n", "= terraform_data.new\n",
		).Replace(renamedConfiguration))
		p.wantClean()
		p.wantUndoneTo(before)

		p.says(p.mv("Verified", "module.child", "module.kid", "--write-config"), "terraform init")
		p.wantClean()
		p.mv("Verified", "module.kid.terraform_data.inner", "module.kid.terraform_data.core", "--write-config")
		p.wantFile("child/main.tf", strings.ReplaceAll(childModule, "inner", "core"))
		p.wantClean()
	})
}

func TestRenameByMovedBlockServesEveryWorkspace(t *testing.T) {
	t.Parallel()
	p := newApplied(t, "terraform", map[string]string{"main.tf": renamedConfiguration, "child/main.tf": childModule})
	p.MustRun("workspace", "new", "staging")
	p.apply()
	p.MustRun("workspace", "select", "default")
	p.refusesMove(1, []string{"workspace staging manages terraform_data.old", "--emit"}, "terraform_data.old", "terraform_data.new", "--write-config")

	stored := p.Read("terraform.tfstate")
	p.mv("Verified", "terraform_data.old", "terraform_data.new", "--write-config", "--emit")
	p.wantFile("terraform.tfstate", stored)
	p.says(p.MustRun("plan", "-no-color"), "has moved to terraform_data.new", "0 to add, 0 to change, 0 to destroy")

	p.mv("Verified", "module.child", "module.kid", "--write-config", "--emit")
	p.Init()
	p.apply()
	p.wantExit(p.Surgeon("undo", "--yes"), 1, "would still manage module.kid")
}

func TestABlockMovesIntoAModuleAndOutAgain(t *testing.T) {
	t.Parallel()
	p := newApplied(t, "terraform", map[string]string{"note.txt": "hello", "../modules/child/main.tf": childModule, "main.tf": `variable "size" { default = 2 }
resource "random_id" "seed" { byte_length = 2 }

# The web servers.
resource "terraform_data" "web" {
  count = var.size
  input = "${random_id.seed.hex}-${count.index}-${file("${path.module}/note.txt")}"
}

resource "terraform_data" "dns" {
  count = 2
  input = [terraform_data.web[count.index].output, length(terraform_data.web[*].id)]
}

module "child" { source = "../modules/child" }
`, "../modules/child/main_override.tf": `variable "text" { default = "x" }`})
	before := p.sources()
	p.mv("Verified", "terraform_data.web", "module.child", "--write-config")
	p.wantFile("main.tf", `variable "size" { default = 2 }
resource "random_id" "seed" { byte_length = 2 }

resource "terraform_data" "dns" {
  count = 2
  input = [module.child.terraform_data_web_output[count.index], length(module.child.terraform_data_web_id)]
}

module "child" {
  source = "../modules/child"

  size               = var.size
  random_id_seed_hex = random_id.seed.hex
}
`)
	p.wantFile("../modules/child/main.tf", childModule+`
# The web servers.
resource "terraform_data" "web" {
  count = var.size
  input = "${var.random_id_seed_hex}-${count.index}-${file("${path.root}/note.txt")}"
}
`)
	p.wantClean()
	p.wantUndoneTo(before)

	p.mv("Verified", "terraform_data.web", "module.fresh", "--write-config")
	p.wantClean()
	p.mv("Verified", "module.fresh.terraform_data.web", ".", "--write-config")
	p.wantClean()
	p.mv("Verified", "module.child.terraform_data.inner", "terraform_data.outer", "--write-config", "--emit")
	p.says(p.MustRun("plan", "-no-color"), "has moved to terraform_data.outer", "0 to add, 0 to change, 0 to destroy")
}

func TestConfigurationThatCannotFollowIsRefused(t *testing.T) {
	t.Parallel()
	p := newApplied(t, "terraform", map[string]string{
		"twice/main.tf": `resource "terraform_data" "a" {}`, "../shared/main.tf": `resource "terraform_data" "a" {}`,
		"../other/main.tf": `module "shared" { source = "../shared" }`,
		"json.tf.json":     `{"resource": {"terraform_data": {"json": {"input": "${terraform_data.read.id}"}}}}`,
		"x_override.tf":    `resource "terraform_data" "overridden" { input = "b" }`,
		"main.tf": `module "one" { source = "./twice" }
module "two" { source = "./twice" }
module "shared" { source = "../shared" }
resource "terraform_data" "read" {}
resource "terraform_data" "overridden" { input = "a" }
resource "terraform_data" "trigger" {}
resource "terraform_data" "triggered" {
  lifecycle { replace_triggered_by = [terraform_data.trigger] }
}
`})
	p.at("../other").Init()
	p.at("../other").apply()
	for _, c := range []struct{ from, to, words string }{
		{"module.one.terraform_data.a", "module.one.terraform_data.b", "called more than once"},
		{"module.shared.terraform_data.a", "module.shared.terraform_data.b", "root module ../other manages"},
		{"terraform_data.json", "terraform_data.b", "JSON"},
		{"terraform_data.read", "terraform_data.b", "JSON"},
		{"terraform_data.overridden", "module.fresh", "x_override.tf"},
		{"terraform_data.trigger", "module.fresh", "terraform_data.triggered reads terraform_data.trigger (main.tf line 8) in replace_triggered_by"},
		{"terraform_data.trigger", "terraform_data.trigger[0]", "count or for_each"},
	} {
		p.refusesMove(1, []string{c.words}, c.from, c.to, "--write-config")
	}
	p.mv("Verified", "terraform_data.overridden", "terraform_data.renamed", "--write-config")
	p.wantClean()
}
