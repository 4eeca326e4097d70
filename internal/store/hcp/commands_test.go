package hcp_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

var must = backendtest.Must

func newProject(t *testing.T, server *testenv.HCP, block, rest string) *testenv.Project {
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": "terraform {\n" + block + "\n}\n" + rest})
	p.Env = append(p.Env, testenv.HCPEnv(t, server.Address)...)
	return p
}

func expect(t *testing.T, got testenv.Result, code int, texts ...string) {
	t.Helper()
	if got.Code != code {
		t.Fatalf("want exit code %d, got: %s", code, got)
	}
	for _, text := range texts {
		if !strings.Contains(got.Stdout+got.Stderr, text) {
			t.Fatalf("want %q in: %s", text, got)
		}
	}
}

func stateOf(name string) string {
	return fmt.Sprintf(`{"version":4, "terraform_version":"1.5.7","serial":3,"lineage":%q,"outputs":{},"resources":[{"mode":"managed","type":"terraform_data",`+
		`"name":"a","provider":"provider[\"terraform.io/builtin/terraform\"]","instances":[{"schema_version":0,"attributes":{"id":%[1]q}}]}]}`, name)
}

func TestMigrateInAndOut(t *testing.T) {
	t.Parallel()
	server := testenv.StartHCP(t)
	p := newProject(t, server, "", `resource "terraform_data" "a" {}`)
	p.Write("terraform.tfstate", stateOf("app"))
	url := testenv.HCPURL("app")
	expect(t, p.Surgeon("list", "--state", url), 1, "no such workspace")
	expect(t, p.Surgeon("migrate", ".", url, "--dry-run", "--verify=off"), 0)
	if server.Has("app") {
		t.Fatal("the workspace was created before the migration")
	}
	expect(t, p.Surgeon("migrate", ".", url, "--write-config", "--yes"), 0, "Verified", "run `terraform init`.")
	must(t, os.Remove(filepath.Join(p.Dir, "terraform.tfstate")))
	p.Init()
	p.MustRun("plan", "-detailed-exitcode")

	// The first release knew the state by another name.
	var written struct{ Transaction string }
	must(t, json.Unmarshal([]byte(p.MustSurgeon("rm", "terraform_data.a", "--yes", "--verify=off", "--json").Stdout), &written))
	path := filepath.Join(testenv.Getenv(p.Env, "TFSURGEON_HOME"), "journal", written.Transaction, "record.json")
	record, err := os.ReadFile(path)
	must(t, err)
	dir, err := filepath.EvalSymlinks(p.Dir)
	must(t, err)
	byDirectory := "bridge://cloud" + dir + "?organization=acme&workspace=app&workspaces.name=app"
	for _, name := range []string{byDirectory, "bridge://remote?hostname=tfe.invalid&name=app&organization=acme"} {
		if now := locate.CurrentName(name); now != url {
			t.Errorf("a history that names %s leads to %s", name, now)
		}
	}
	former := strings.ReplaceAll(string(record), url, byDirectory)
	must(t, os.WriteFile(path, []byte(former), 0o600))
	expect(t, p.Surgeon("history"), 0, written.Transaction)
	expect(t, p.Surgeon("undo", "--yes", "--verify=off"), 0)
	expect(t, p.Surgeon("list", "--state", "version:sv-000001"), 0, "terraform_data.a")

	stored := p.MustSurgeon("pull").Stdout
	expect(t, p.Surgeon("migrate", ".", "local:.", "--write-config", "--yes"), 0, "Verified", "delete .terraform/environment")
	if p.Read("terraform.tfstate") != stored || strings.Contains(p.Read("main.tf"), "cloud") {
		t.Fatalf("the module did not leave:\n%s", p.Read("main.tf"))
	}
	must(t, os.Remove(filepath.Join(p.Dir, ".terraform", "terraform.tfstate")))
	must(t, os.Remove(filepath.Join(p.Dir, ".terraform", "environment")))
	p.Init("-reconfigure")
	p.MustRun("plan", "-detailed-exitcode")

	p.Write("tree/net/vpc/terraform.tfstate", stateOf("vpc"))
	expect(t, p.Surgeon("migrate", "--states", "tree/**", testenv.HCPURL(""), "--yes"), 0, "1 written")
	expect(t, p.Surgeon("migrate", "--states", testenv.HCPURL("net-*"), "back", "--yes"), 0)
	if p.Read("back/net-vpc/terraform.tfstate") != stateOf("vpc") {
		t.Fatal("the bytes have changed")
	}
}

func TestPlansTakeTheWorkspacesVariables(t *testing.T) {
	t.Parallel()
	server := testenv.StartHCP(t)
	server.Put("app", []byte(stateOf("app")))
	config := `resource "terraform_data" "b" {}` + "\n" + `variable "secret" { default = "" }` + "\n"
	for _, name := range []string{"own", "priority", "narrow", "first", "environment", "file", "argument"} {
		config += fmt.Sprintf("variable %q {\nvalidation {\ncondition = var.%[1]s == \"right\"\nerror_message = \"Wrong.\"\n}\n}\n", name)
	}
	p := newProject(t, server, testenv.HCPBlock("cloud", `tags = ["team"]`), config)
	p.Write("terraform.tfvars", "own = \"wrong\"\nfile = \"right\"\n")
	type vars = []testenv.HCPVariable
	server.Workspace("app", func(w *testenv.HCPWorkspace) {
		w.Mode = "remote"
		w.Tags = []string{"team"}
		w.Variables = vars{
			{Key: "own", Value: `"right"`, HCL: true}, {Key: "priority", Value: "wrong"}, {Key: "argument", Value: "wrong"},
			{Key: "TF_VAR_environment", Value: "right", Env: true}, {Key: "TF_VAR_file", Value: "wrong", Env: true},
			{Key: "TF_LOG_PATH", Value: filepath.Join(p.Dir, "steered"), Env: true}, {Key: "TF_LOG", Value: "trace", Env: true},
			{Key: "secret", Sensitive: true}, {Key: "undeclared", Sensitive: true},
		}
		w.Sets = []testenv.HCPVariableSet{
			{Name: "a", Global: true, Variables: vars{{Key: "narrow", Value: "wrong"}}},
			{Name: "b", Variables: vars{{Key: "narrow", Value: "right"}, {Key: "first", Value: "right"}, {Key: "own", Value: "wrong"}}},
			{Name: "c", Variables: vars{{Key: "first", Value: "wrong"}}},
			{Name: "d", Priority: true, Variables: vars{{Key: "priority", Value: "wrong"}}},
			{Name: "e", Priority: true, Global: true, Variables: vars{{Key: "priority", Value: "right"}}},
		}
	})
	p.Env = append(p.Env, "TF_WORKSPACE=app")
	p.Init()
	move := []string{"mv", "terraform_data.a", "terraform_data.b", "--yes", "--var", "argument=right", "--var", "priority=wrong"}
	expect(t, p.Surgeon(move...), 2, "Not verified", "may set secret otherwise")
	expect(t, p.Surgeon(append(move, "--var", "secret=given")...), 0, "Verified")
	if _, err := os.Stat(filepath.Join(p.Dir, "steered")); err == nil {
		t.Error("the workspace's environment reached this machine")
	}
}

func TestAReaderOfAWorkspaceIsPlanned(t *testing.T) {
	t.Parallel()
	server := testenv.StartHCP(t)
	p := newProject(t, server, testenv.HCPBlock("cloud", `name = "net-app"`), `output "id" { value = "old" }`)
	p.Init()
	p.MustRun("apply", "-auto-approve")
	p.Write(".git/HEAD", "ref: refs/heads/main\n")
	p.Write("reader/main.tf", `data "terraform_remote_state" "net" {
  backend   = "remote"
  workspace = "app"
  config    = { hostname = "tfe.invalid", organization = "acme", workspaces = { prefix = "net-" } }
}
resource "terraform_data" "user" { triggers_replace = data.terraform_remote_state.net.outputs.id }
`)
	p.MustRun("-chdir=reader", "init")
	p.MustRun("-chdir=reader", "apply", "-auto-approve")
	p.Write("main.tf", strings.Replace(p.Read("main.tf"), "old", "new", 1))
	p.Write("next.json", strings.Replace(p.MustSurgeon("pull").Stdout, `"old"`, `"new"`, 1))
	expect(t, p.Surgeon("push", "next.json", "--yes", "--allow-output-changes", "--replace-serial", "1"), 2, "terraform_data.user")
}

func TestAKilledScriptFinishesMovingAnOrganization(t *testing.T) {
	t.Parallel()
	const workspaces = 50
	server := testenv.StartHCP(t)
	for i := range workspaces {
		server.Put(fmt.Sprint("app-w", i), []byte(stateOf(fmt.Sprint("w", i))))
	}
	moto := testenv.StartMoto(t)
	moto.Python(t, `boto3.client("s3").create_bucket(Bucket="states")`)
	p := newProject(t, server, testenv.HCPBlock("remote", `prefix = "app-"`), "")
	p.Env = append(p.Env, "AWS_ENDPOINT_URL="+moto.URL, "TF_WORKSPACE=w0")
	p.Init()
	const query = "?region=us-east-1&use_lockfile=true&use_path_style=true"
	p.Write("leave.hcl", `migration "backend" "leave" {
  source         = "."
  destination    = "s3://states/app.tfstate`+query+`"
  all_workspaces = true
  skip_plan      = true
}`)

	run := p.SurgeonCommand("run", "leave.hcl", "--yes")
	started := make(chan struct{})
	var unlocks atomic.Int32
	server.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		isHalfWay := strings.HasSuffix(r.URL.Path, "/unlock") && unlocks.Add(1) == workspaces/2
		if isHalfWay {
			<-started
			_ = run.Process.Kill()
		}
		return isHalfWay
	})
	var printed strings.Builder
	run.Stderr = &printed
	must(t, run.Start())
	close(started)
	if _ = run.Wait(); run.ProcessState.Exited() {
		t.Fatalf("it was not killed: %s", &printed)
	}

	expect(t, p.Surgeon("run", "leave.hcl", "--yes"), 0, "released the lock that an interrupted tfsurgeon left")
	expect(t, p.Surgeon("lock", "--states", testenv.HCPURL("*")), 0)
	expect(t, p.Surgeon("migrate", "--states", "s3://states/**"+query, "out", "--yes"), 0)
	for i := range workspaces {
		name := fmt.Sprint("w", i)
		if p.Read("out/app.tfstate.d/"+name+"/terraform.tfstate") != stateOf(name) {
			t.Errorf("%s did not arrive as it was", name)
		}
	}
}
