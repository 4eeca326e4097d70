package locate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// expectStale holds our refusal to the tool's own. An empty problem means that both accept the directory.
func expectStale(t *testing.T, p *testenv.Project, problem string, vars ...string) {
	t.Helper()
	target, err := locate.Resolve(locate.Options{Dir: p.Dir, Terraform: p.Command().Path, Vars: vars})
	if err != nil {
		t.Fatal(err)
	}
	args := []string{"workspace", "list"}
	for _, assignment := range vars {
		args = append(args, "-var="+assignment)
	}
	theirs := p.Run(args...)
	if refused := strings.Contains(theirs.Stderr, "init"); refused != (problem != "") {
		t.Fatalf("the test expects %q, and the tool says:\n%s", problem, theirs)
	}
	if (target.Stale == nil) != (problem == "") || target.Stale != nil && !strings.HasSuffix(target.Stale.Problem, problem) {
		t.Errorf("got %v, want %q", target.Stale, problem)
	}
}

func TestEditsToABlockThatBackendConfigCompletes(t *testing.T) {
	moto := testenv.StartMoto(t)
	moto.Python(t, `boto3.client("s3", region_name="us-east-1").create_bucket(Bucket="states")`)
	// The set is not in order, and the object has unset members.
	const body = `
key = "overridden"
region = "us-east-1"
use_path_style = true
encrypt = "true"
workspace_key_prefix = "spaces"
forbidden_account_ids = ["222222222222", 111111111111]
assume_role = { role_arn = "arn:aws:iam::123456789012:role/ci", tags = { team = "a" } }
`
	for _, tool := range []string{"terraform", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			p := testenv.NewProject(t, tool, files{"main.tf": block("s3", body)})
			p.Env = append(p.Env, moto.Env()...)
			testenv.Setenv(t, p.Env)
			p.Init("-backend-config=bucket=states", "-backend-config=key=prod")
			expectStale(t, p, "")
			p.Write("main.tf", "# A comment is no edit.\n"+block("s3", body))
			expectStale(t, p, "")

			plain := strings.Replace(body, `"overridden"`, `"prod"`, 1)
			p.Write("main.tf", block("s3", plain))
			p.Init("-reconfigure", "-backend-config=bucket=states")
			for _, edit := range []struct{ old, new, key string }{
				{`"prod"`, `"staging"`, "key"},
				{`workspace_key_prefix = "spaces"`, "", "workspace_key_prefix"},
				{`, tags = { team = "a" }`, "", "assume_role"},
				{"region =", "use_lockfile = true\nregion =", "use_lockfile"},
			} {
				p.Write("main.tf", block("s3", strings.Replace(plain, edit.old, edit.new, 1)))
				expectStale(t, p, "in "+edit.key)
			}
		})
	}
}

func TestABlockThatOpenTofuComputes(t *testing.T) {
	server := testenv.StartHTTPState(t)
	const inputs = "variable \"env\" { default = \"prod\" }\nlocals { name = lower(var.env) }\n"
	for name, config := range map[string]string{
		"http":  block("http", fmt.Sprintf(`address = "%s/${local.name}"`, server.URL)),
		"local": block("local", `path = "${abspath(path.root)}/${local.name}.tfstate"`),
	} {
		t.Run(name, func(t *testing.T) {
			p := testenv.NewProject(t, "tofu", files{"main.tf": inputs + config})
			testenv.Setenv(t, p.Env)
			p.Init()
			expectStale(t, p, "")
			expectStale(t, p, "", "env=PROD")
			expectStale(t, p, "differs from the last init", "env=staging")
			p.Write("terraform.tfvars", `env = "staging"`)
			expectStale(t, p, "differs from the last init")
		})
	}
}
