package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// estate is a repository of Terragrunt units whose states are in a bucket of moto's.
type estate struct {
	*testenv.Project
	t    *testing.T
	moto *testenv.Moto
}

const includeRoot = `include "root" { path = find_in_parent_folders("root.hcl") }` + "\n"

func remoteStateIn(bucket string) string {
	return `remote_state {
  backend  = "s3"
  generate = { path = "backend.tf", if_exists = "overwrite_terragrunt" }
  config = {
    bucket                 = "` + bucket + `"
    key                    = "${path_relative_to_include()}/terraform.tfstate"
    region                 = "us-east-1"
    encrypt                = true
    use_lockfile           = true
    use_path_style         = true
    skip_bucket_versioning = true
    s3_bucket_tags         = { team = "platform" }
  }
}
`
}

func newEstate(t *testing.T, files map[string]string) *estate {
	t.Helper()
	e := &estate{Project: testenv.NewProject(t, "terragrunt", files), t: t, moto: testenv.StartMoto(t)}
	e.Env = slices.Concat(e.Env, e.moto.Env(), []string{"TG_TF_PATH=terraform", "TFSURGEON_TERRAFORM="})
	e.moto.Python(t, `for name in ("states", "new-states"): boto3.client("s3").create_bucket(Bucket=name)`)
	e.Write("live/root.hcl", remoteStateIn("states"))
	return e
}

func (e *estate) inUnit(name string, args ...string) testenv.Result {
	return e.Surgeon(append([]string{"-C", "live/" + name}, args...)...)
}

func (e *estate) terragrunt(name string, args ...string) {
	e.MustRun(append([]string{"run", "--working-dir", "live/" + name, "--"}, args...)...)
}

func (e *estate) glob(pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(e.Dir, pattern))
	if err != nil {
		e.t.Fatal(err)
	}
	return paths
}

func (e *estate) deleteCaches() {
	for _, cache := range e.glob("live/*/.terragrunt-cache") {
		if err := os.RemoveAll(cache); err != nil {
			e.t.Fatal(err)
		}
	}
}

var planSummary = regexp.MustCompile(`\[(\w+)\] terraform: (No changes|Plan: .*destroy)\.`)

// requirePlans plans every unit as a fresh checkout would. Those that are not named must have no changes.
func (e *estate) requirePlans(changed ...string) {
	e.t.Helper()
	e.deleteCaches()
	result := e.MustRun("run", "--all", "--non-interactive", "--working-dir", "live", "--", "plan", "-no-color")
	summaries := planSummary.FindAllStringSubmatch(result.Stdout+result.Stderr, -1)
	var got []string
	for _, summary := range summaries {
		if summary[2] != "No changes" {
			got = append(got, summary[1]+" "+summary[2])
		}
	}
	if len(summaries) != len(e.glob("live/*/terragrunt.hcl")) || !slices.Equal(got, changed) {
		e.t.Fatalf("want changes %q, got %q in:\n%s", changed, got, result)
	}
	e.deleteCaches()
}

func TestFiveTerragruntUnitsOnS3(t *testing.T) {
	t.Parallel()
	unit := func(module, rest string) string {
		return includeRoot + fmt.Sprintf("terraform { source = \"../../modules//%s\" }\n", module) + rest
	}
	onNet := func(name string) string {
		return `dependency "net" { config_path = "../net" }` + "\n" + `inputs = { vpc = dependency.net.outputs.vpc, name = "` + name + `" }`
	}
	block := func(name string) string {
		return `resource "terraform_data" "` + name + `" { input = "` + name + `" }` + "\n"
	}
	const vpc = `resource "terraform_data" "vpc" {}` + "\n" + `output "vpc" { value = terraform_data.vpc.id }` + "\n"
	const service = "variable \"vpc\" {}\nvariable \"name\" {}\n" + `resource "terraform_data" "server" { input = "${var.name} in ${var.vpc}" }`
	e := newEstate(t, map[string]string{
		"modules/net/main.tf":        vpc + block("peering") + block("database"),
		"modules/service/main.tf":    service,
		"modules/data/main.tf":       `resource "random_id" "first" { byte_length = 4 }` + "\n",
		"live/net/terragrunt.hcl":    unit("net", ""),
		"live/api/terragrunt.hcl":    unit("service", onNet("api")),
		"live/worker/terragrunt.hcl": unit("service", onNet("worker")),
		"live/data/terragrunt.hcl":   unit("data", ""),
		"live/dns/terragrunt.hcl":    includeRoot,
		"live/dns/main.tf":           block("zone"),
	})
	e.MustRun("run", "--all", "--non-interactive", "--working-dir", "live", "--", "apply")
	e.deleteCaches()
	expectListed(t, e.inUnit("api", "list"), "terraform_data.server")

	expect(t, e.inUnit("data", "adopt", "random_id.second", "AAAAAQ", "--yes"), 0, "Verified", "modules/data/adopted.tf")
	e.requirePlans()

	e.Write("modules/net/main.tf", vpc+block("peering"))
	e.Write("modules/data/database.tf", block("database"))
	expect(t, e.inUnit("net", "mv", "terraform_data.database", "terraform_data.database", "--to", "../data", "--yes"), 0, "Verified")
	e.requirePlans()

	// One unit of the shared module by a command, and the other by a script.
	e.Write("modules/service/main.tf", strings.Replace(service, `"server"`, `"node"`, 1))
	expect(t, e.inUnit("api", "mv", "terraform_data.server", "terraform_data.nod", "--yes"), 2, "Failed")
	expect(t, e.inUnit("api", "mv", "terraform_data.server", "terraform_data.node", "--yes"), 0, "Verified")
	e.Write("rename.hcl", "migration \"state\" \"rename\" {\n  dir = \"live/worker\"\n  actions = [\"mv terraform_data.server terraform_data.node\"]\n}\n")
	script := e.SurgeonCommand("run", "rename.hcl", "--yes")
	script.Env = append(script.Env, "TFMIGRATE_EXEC_PATH=terragrunt")
	expect(t, testenv.Capture(t, script), 0, "Verified")
	e.requirePlans()

	expect(t, e.inUnit("worker", "undo", "--yes"), 0, "Expected", "1 to create, 1 to destroy")
	e.requirePlans("worker Plan: 1 to add, 0 to change, 1 to destroy")
	expect(t, e.inUnit("worker", "mv", "--infer", "--yes"), 0, "Verified")

	// An apply that could not store its state has left that in the cache.
	const key = `Bucket="states", Key="dns/terraform.tfstate"`
	read := `print(boto3.client("s3").get_object(` + key + `)["Body"].read().decode())`
	before := e.moto.Python(t, read)
	e.Write("live/dns/main.tf", block("zone")+block("record"))
	e.terragrunt("dns", "apply", "-auto-approve")
	workDir, _ := filepath.Rel(e.Dir, e.glob("live/dns/.terragrunt-cache/*/*")[0])
	e.Write(filepath.Join(workDir, "errored.tfstate"), e.moto.Python(t, read))
	e.moto.Python(t, fmt.Sprintf(`boto3.client("s3").put_object(%s, Body=%q)`, key, before))
	expect(t, e.inUnit("dns", "doctor"), 0, "errored.tfstate")
	expect(t, e.inUnit("dns", "rescue", "--yes"), 0, "Verified", "Applying again is safe")
	if len(e.glob("live/dns/errored.rescued-*")) != 1 {
		t.Error("errored.tfstate was not set aside outside the cache")
	}
	e.requirePlans()

	const destination = "s3://new-states/dns/terraform.tfstate?region=us-east-1&use_path_style=true"
	expect(t, e.inUnit("dns", "migrate", ".", destination, "--write-config", "--yes"), 1, "remote_state", "Nothing was written")
	expect(t, e.inUnit("dns", "migrate", ".", destination, "--yes"), 0, "remote_state", `"new-states"`, "use_lockfile", "terragrunt init -reconfigure")
	e.Write("live/dns/terragrunt.hcl", strings.Replace(remoteStateIn("new-states"), "${path_relative_to_include()}", "dns", 1))
	e.requirePlans()
}

func TestTerragruntAssumesTheRoleAndCreatesNoBucket(t *testing.T) {
	t.Parallel()
	e := newEstate(t, map[string]string{
		"live/app/terragrunt.hcl": includeRoot + `iam_role = "arn:aws:iam::222222222222:role/deploy"`,
		"live/app/main.tf":        `resource "terraform_data" "a" {}`,
		"live/new/terragrunt.hcl": strings.Replace(remoteStateIn("absent"), "${path_relative_to_include()}", "new", 1),
		"live/new/main.tf":        `resource "terraform_data" "a" {}`,
		"live/top/terragrunt.hcl": includeRoot + `dependency "new" { config_path = "../new" }` + "\ninputs = { a = dependency.new.outputs.a }",
	})
	// moto keeps a table of locks for each account, so only the role finds this one.
	e.moto.Python(t, `
keys = boto3.client("sts").assume_role(RoleArn="arn:aws:iam::222222222222:role/deploy", RoleSessionName="test")["Credentials"]
boto3.client("dynamodb", aws_access_key_id=keys["AccessKeyId"], aws_secret_access_key=keys["SecretAccessKey"], aws_session_token=keys["SessionToken"]).create_table(
    TableName="locks", KeySchema=[{"AttributeName": "LockID", "KeyType": "HASH"}],
    AttributeDefinitions=[{"AttributeName": "LockID", "AttributeType": "S"}], BillingMode="PAY_PER_REQUEST")`)
	e.Write("live/root.hcl", strings.Replace(remoteStateIn("states"), "use_lockfile           = true", `dynamodb_table = "locks"`, 1))
	e.terragrunt("app", "apply", "-auto-approve")
	expect(t, e.inUnit("app", "taint", "terraform_data.a", "--yes"), 0, "Expected")

	e.Env = append(e.Env, "TG_BACKEND_BOOTSTRAP=true", "TG_NON_INTERACTIVE=true")
	expect(t, e.inUnit("new", "verify"), 1, "absent")
	expect(t, e.inUnit("top", "verify"), 1, "live/new")
	if buckets := e.moto.Python(t, `print([b["Name"] for b in boto3.client("s3").list_buckets()["Buckets"]])`); strings.Contains(buckets, "absent") {
		t.Errorf("a bucket was created: %s", buckets)
	}
}

func TestAFreshUnitWhoseStateOnlyItsToolCanReach(t *testing.T) {
	t.Parallel()
	const encryption = `terraform {
  encryption {
    key_provider "pbkdf2" "k" { passphrase = "correct-horse-battery-staple" }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    state { method = method.aes_gcm.m }
  }
}
`
	for name, test := range map[string]struct{ tool, module, unit string }{
		"encrypted": {"tofu", encryption, `remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "${get_terragrunt_dir()}/../app.tfstate" }
}`},
		"no driver": {"terraform", "terraform {\n  backend \"pg\" {}\n}\n", `remote_state {
  backend = "pg"
  config  = { conn_str = "` + driverlessConnStr(t) + `" }
}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := testenv.NewProject(t, "terragrunt", map[string]string{
				"module/main.tf":          test.module + `resource "terraform_data" "a" {}`,
				"live/app/terragrunt.hcl": test.unit + "\nterraform { source = \"../../module\" }\n",
			})
			scratch := t.TempDir()
			p.Env = slices.Concat(p.Env, []string{"TG_TF_PATH=" + test.tool, "TFSURGEON_TERRAFORM=", "TMPDIR=" + scratch})
			e := &estate{Project: p, t: t}
			e.terragrunt("app", "apply", "-auto-approve")
			e.deleteCaches()
			e.Write("module/main.tf", test.module+`resource "terraform_data" "b" {}`)
			expect(t, e.inUnit("app", "mv", "terraform_data.a", "terraform_data.b", "--yes"), 0, "Verified")
			expect(t, e.inUnit("app", "undo", "--dry-run"), 0, "Expected")
			if left, _ := filepath.Glob(filepath.Join(scratch, "*tfsurgeon*")); len(left) > 0 {
				t.Errorf("left behind: %s", left)
			}
			e.terragrunt("app", "plan", "-detailed-exitcode")
		})
	}
}
