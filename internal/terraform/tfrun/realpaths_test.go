package tfrun

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

func TestValuesMadeFromTheLocationAreTheUsersOwn(t *testing.T) {
	eachTool(t, func(t *testing.T, tool string) {
		p := newProject(t, tool, files{
			"main.tf": `
module "m" { source = "./m" }
resource "terraform_data" "a" {
  triggers_replace = [abspath(path.root), md5(path.cwd), "${basename(abspath(".."))}/${abspath(abspath("x"))}", <<-E
    in ${path.cwd}
  E
  ]
}`,
			"m/main.tf":    `resource "terraform_data" "b" { triggers_replace = sha1(abspath(path.module)) }`,
			"more.tf.json": `{"resource": {"terraform_data": {"c": {"triggers_replace": "\"${md5(abspath(\"m\"))}\" ${path.cwd}"}}}}`,
		})
		wantPlan(t, p.runner(Root{}), Input{State: p.apply()}, nil)
	})
}

func TestADataSourceWritesNoFileOfTheUsers(t *testing.T) {
	elsewhere := t.TempDir()
	archive := func(name, path string) string {
		return fmt.Sprintf(`
data "archive_file" %[1]q {
  type                    = "zip"
  source_content          = var.text
  source_content_filename = "text"
  output_path             = %[2]s
}
locals { %[1]s = data.archive_file.%[1]s.output_path }
resource "terraform_data" %[1]q { input = [local.%[1]s, filemd5(local.%[1]s)] }`, name, path)
	}
	p := newProject(t, "terraform", files{
		"main.tf": `variable "text" { default = "first" }` +
			archive("beside", `"${path.module}/../build/a.zip"`) +
			archive("linked", `"link/b.zip"`) +
			archive("absolute", fmt.Sprintf("%q", filepath.Join(elsewhere, "c.zip"))) +
			archive("made_absolute", `abspath("d.zip")`),
		"more.tf.json": `{"data": {"archive_file": {"json": {"type": "zip", "source_content": "${var.text}",
			"source_content_filename": "text", "output_path": "${path.module}/../build/e.zip"}}}}`,
	})
	must(t, os.Symlink(elsewhere, filepath.Join(p.Dir, "link")))
	state := p.apply()
	freeze(t, filepath.Dir(p.Dir))
	freeze(t, elsewhere)

	same := p.runner(Root{})
	wantPlan(t, same, Input{State: state}, nil)
	equal(t, 1, same.Plans())

	updates := map[string]tfplan.Kind{}
	for name := range strings.FieldsSeq("beside linked absolute made_absolute") {
		updates["terraform_data."+name] = tfplan.KindUpdate
	}
	plan := wantPlan(t, p.runner(Root{Vars: []string{"text=second"}}), Input{State: state}, updates)
	for _, change := range plan.Changes {
		equal(t, []string{"input[1]", "output"}, change.Paths)
	}

	// With no state to tell the paths, the first run finds them.
	first := p.runner(Root{Vars: []string{"text=third"}})
	_, err := first.Plan(t.Context(), Input{})
	must(t, err)
	equal(t, 2, first.Plans())
}
