package e2e_test

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// adoptee is an initialised root module.
type adoptee struct {
	*testenv.Project
	t *testing.T
}

func newAdoptee(t *testing.T, tool string, files map[string]string, env ...string) adoptee {
	t.Helper()
	p := testenv.NewProject(t, tool, files)
	p.Env = append(p.Env, env...)
	p.Init()
	return adoptee{p, t}
}

// files is the content of every file outside .terraform.
func (p adoptee) files() map[string]string {
	return p.filesOutside(func(path string) bool { return path == ".terraform" })
}

func (p adoptee) filesOutside(isSkipped func(path string) bool) map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(p.Dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if isSkipped(path) {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			files[path] = p.Read(path)
		}
		return err
	})
	if err != nil {
		p.t.Fatal(err)
	}
	return files
}

func (p adoptee) state() *statefile.State {
	p.t.Helper()
	state, err := statefile.Parse([]byte(p.Read("terraform.tfstate")))
	if err != nil {
		p.t.Fatal(err)
	}
	return state
}

func (p adoptee) says(result testenv.Result, words ...string) {
	p.t.Helper()
	for _, word := range words {
		if !strings.Contains(strings.Join(strings.Fields(result.Stdout+result.Stderr), " "), word) {
			p.t.Errorf("no %q in %s", word, result)
		}
	}
}

// writesNothing runs adopt, and wants the exit code, the words and every file as it was.
func (p adoptee) writesNothing(code int, words string, args ...string) testenv.Result {
	p.t.Helper()
	before := p.files()
	result := p.Surgeon(append([]string{"adopt"}, args...)...)
	if result.Code != code {
		p.t.Errorf("adopt %q: want exit %d, got %s", args, code, result)
	}
	p.says(result, words)
	if after := p.files(); !maps.Equal(before, after) {
		p.t.Errorf("adopt %q changed files from %q to %q", args, before, after)
	}
	return result
}

type adoptedObject struct {
	Address, Method, Reason, Suggested string
	Verified                           bool
}

func (p adoptee) object(result testenv.Result) adoptedObject {
	p.t.Helper()
	var document struct {
		FormatVersion string `json:"format_version"`
		Objects       []adoptedObject
	}
	if err := json.Unmarshal([]byte(result.Stdout), &document); err != nil || document.FormatVersion == "" || len(document.Objects) != 1 {
		p.t.Fatalf("want one document with one object, got %v in %s", err, result)
	}
	return document.Objects[0]
}

func TestAdoptByImportAndBySkeleton(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"terraform", "terraform-1.5.7", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			demo := func(name string) string {
				text, err := os.ReadFile(testenv.Fixture(t, "demo/"+name))
				if err != nil {
					t.Fatal(err)
				}
				return string(text)
			}
			moto := testenv.StartMoto(t)
			moto.Python(t, demo("by_hand.py"))
			p := newAdoptee(t, tool, map[string]string{
				"main.tf":           strings.Replace(demo("main.tf"), "policy/read-logs", "policy/absent", 1),
				"terraform.tfstate": `{"version":4,"terraform_version":"1.5.7","serial":7,"lineage":"one","outputs":{},"resources":[]}`,
			}, moto.Env()...)
			adopt := func(address, id, method string, serial uint64) {
				t.Helper()
				if o := p.object(p.MustSurgeon("adopt", address, id, "--yes", "--json")); o.Reason != "" || !o.Verified || o.Method != method {
					t.Errorf("got %+v", o)
				}
				if state := p.state(); state.Serial() != serial || state.Lineage() != "one" {
					t.Errorf("serial %d, lineage %q after adopting %s", state.Serial(), state.Lineage(), address)
				}
			}
			adopt("aws_iam_role.deploy", "deploy", "import", 8)
			p.writesNothing(1, "no such object", "aws_iam_policy_attachment.read_logs", "read-logs", "--mode=skeleton", "--yes")
			p.Write("main.tf", demo("main.tf"))
			adopt("aws_iam_policy_attachment.read_logs", "read-logs", "skeleton", 9)
			p.MustRun("plan", "-detailed-exitcode")
			if objects := p.state().Objects(); len(objects) != 2 {
				t.Errorf("the state has %d objects", len(objects))
			}
		})
	}
}

const adopteeProviders = "terraform {\n  required_providers {\n    random = { source = \"hashicorp/random\" }\n  }\n}\n"

func TestAdoptIsUndoneWithItsFiles(t *testing.T) {
	t.Parallel()
	p := newAdoptee(t, "terraform", map[string]string{"main.tf": adopteeProviders, ".gitignore": "*.log\n"})
	before := p.files()
	args := []string{"random_id.a", "AAAA", "--set", "keepers.password=hunter22"}
	p.writesNothing(0, `resource "random_id" "a"`, append(args, "--dry-run")...)

	result := p.MustSurgeon(append([]string{"adopt", "--yes"}, args...)...)
	p.says(result, "var.a_keepers_password", "adopted.tf")
	if strings.Contains(result.String()+p.Read("adopted.tf"), "hunter22") {
		t.Errorf("the secret is in the output or in adopted.tf: %s", result)
	}
	if info, err := os.Stat(filepath.Join(p.Dir, "adopted.secrets.auto.tfvars")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file of secrets: %v, %v", info, err)
	}
	p.MustRun("plan", "-detailed-exitcode")
	adopted := p.state().Serial()

	p.MustSurgeon("undo", "--yes")
	after := p.files()
	delete(after, "terraform.tfstate")
	if state := p.state(); len(state.Objects()) > 0 || state.Serial() != adopted+1 || !maps.Equal(before, after) {
		t.Errorf("undo left %q and %s", after, state.Text())
	}
}

func TestAdoptRefusesBadInput(t *testing.T) {
	t.Parallel()
	p := newAdoptee(t, "terraform", map[string]string{"main.tf": `resource "random_id" "a" { byte_length = 3 }
resource "random_id" "b" { byte_length = 3 }
resource "null_resource" "n" {}
`})
	p.writesNothing(1, "the import failed", "random_id.a", "!", "--yes")
	p.MustSurgeon("adopt", "random_id.a", "AAAA", "--yes")

	p.writesNothing(1, "already managed", "random_id.a", "BBBB", "--yes")
	p.writesNothing(1, "the same object is at random_id.a", "random_id.b", "AAAA", "--yes")
	p.writesNothing(1, "no-terraform", "random_id.b", "BBBB", "--yes", "--terraform", filepath.Join(p.Dir, "no-terraform"))
	p.writesNothing(1, "not an address", "random_id.b[", "BBBB", "--yes")
	p.writesNothing(1, "--mode is auto, import or skeleton", "random_id.b", "BBBB", "--yes", "--mode=guess")
	p.writesNothing(1, "at least 1", "random_id.b", "BBBB", "--yes", "--max-rounds=0")
	p.writesNothing(2, "--allow-unverified", "null_resource.n", "1", "--yes")
	p.writesNothing(2, "byte_length = 6", "random_id.b", "BBBBBBBB", "--yes")
	if o := p.object(p.writesNothing(2, "", "random_id.b", "BBBBBBBB", "--yes", "--json")); o.Reason == "" || o.Suggested != "byte_length = 6\n" {
		t.Errorf("got %+v", o)
	}
	p.writesNothing(0, "Dry run", "random_id.b", "AAAA", "--allow-duplicate", "--dry-run")
}

func TestAdoptClaimsNoMoreThanItShowed(t *testing.T) {
	t.Parallel()
	p := newAdoptee(t, "terraform", map[string]string{"main.tf": `resource "null_resource" "n" {}`})
	args := []string{"null_resource.n", "1", "--mode=skeleton", "--allow-unverified"}
	p.writesNothing(0, "the rest of that plan was not judged", append(args, "--verify=off", "--dry-run")...)
	p.says(p.MustSurgeon(append([]string{"adopt", "--yes"}, args...)...), "Not verified", "nothing showed that")
	p.says(p.MustSurgeon("history", "--json"), `"verified": false`)
}

func TestAdoptEmitsAnImportBlock(t *testing.T) {
	t.Parallel()
	p := newAdoptee(t, "terraform", map[string]string{"main.tf": `resource "random_id" "a" { byte_length = 3 }`})
	before := p.files()
	p.writesNothing(0, "import {", "random_id.a", "AAAA", "--emit", "--dry-run")
	p.MustSurgeon("adopt", "random_id.a", "AAAA", "--emit", "--yes")
	after := p.files()
	if delete(after, "imports.tf"); !maps.Equal(before, after) {
		t.Errorf("--emit left %q", after)
	}
	p.says(p.MustRun("plan", "-no-color"), "1 to import, 0 to add, 0 to change, 0 to destroy")
	p.MustSurgeon("undo", "--yes")
	if after := p.files(); !maps.Equal(before, after) {
		t.Errorf("undo left %q", after)
	}
}

func TestAdoptStartsAStateThatAnOldTerraformReads(t *testing.T) {
	t.Parallel()
	p := newAdoptee(t, "terraform-0.11.14", map[string]string{"main.tf": `resource "random_id" "a" { byte_length = 3 }`})
	p.MustSurgeon("adopt", "random_id.a", "AAAA", "--yes")
	p.MustRun("plan", "-detailed-exitcode")
}

func TestAdoptIntoAnOldState(t *testing.T) {
	t.Parallel()
	p := newAdoptee(t, "terraform-0.11.14", map[string]string{
		"main.tf":           `resource "random_id" "a" { byte_length = 3 }`,
		"terraform.tfstate": `{"version":2,"serial":4,"modules":[{"path":["root"],"outputs":{},"resources":{}}]}`,
	})
	p.MustSurgeon("adopt", "random_id.a", "AAAA", "--yes")
	if state := p.state(); state.Version() != 2 || state.Serial() != 5 {
		t.Errorf("got %s", state.Text())
	}
	p.writesNothing(1, "already managed", "random_id.a[0]", "BBBB", "--yes")
	p.MustRun("plan", "-detailed-exitcode")
	p.Write("b.tf", `resource "random_id" "b" { byte_length = 3 }`)
	p.writesNothing(1, "the same object is at random_id.a", "random_id.b", "AAAA", "--yes")
}
