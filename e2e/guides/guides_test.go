//go:build unix

package guides

import (
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// starts sets up what each page's first paragraphs describe.
var starts = map[string]func(*reader){
	"adopt.md":      func(*reader) {},
	"edit.md":       twoBlocks,
	"explain.md":    renamedBlock,
	"merge.md":      forkedState,
	"migrate.md":    occupiedKey,
	"sets.md":       twoRootModules,
	"reading.md":    twoBlocks,
	"refactor.md":   twoBlocks,
	"repair.md":     damagedState,
	"rescue.md":     failedApply,
	"scripts.md":    renamedBlockAndBucket,
	"terragrunt.md": threeUnits,
	"tui.md":        renamedBlock,
	"upgrade.md":    legacyState,
	"writing.md":    renamedBlock,
}

func TestGuides(t *testing.T) {
	t.Parallel()
	for _, name := range pages(t) {
		example := readExample(t, name)
		start := starts[path.Base(name)]
		if example == nil && start == nil {
			continue
		}
		t.Run(path.Base(name), func(t *testing.T) {
			t.Parallel()
			if example == nil || start == nil {
				t.Fatal("a page with a worked example needs both a starting point and the heading Reference")
			}
			r := &reader{Project: testenv.NewProject(t, "terraform", nil), t: t, actual: map[string]string{}}
			r.Env = append(r.Env, "TF_DISABLE_PLUGIN_TLS=") // as a reader runs it
			start(r)
			r.follow(example)
		})
	}
}

const dbAndWeb = `
resource "terraform_data" "db" { input = "postgres" }
resource "terraform_data" "web" { input = "nginx" }
`

const cache = `resource "terraform_data" "cache" { input = "redis" }`

func (r *reader) apply(config string) {
	r.Write("main.tf", config)
	r.Init()
	r.MustRun("apply", "-auto-approve")
}

func (r *reader) startBucket() {
	moto := testenv.StartMoto(r.t)
	moto.Python(r.t, `boto3.client("s3").create_bucket(Bucket="acme-states")`)
	r.Env = append(r.Env, moto.Env()...)
}

func twoBlocks(r *reader) { r.apply(dbAndWeb) }

func twoRootModules(r *reader) {
	for _, name := range []string{"prod", "staging"} {
		r.Write("live/"+name+"/main.tf", dbAndWeb)
		r.MustRun("-chdir=live/"+name, "apply", "-auto-approve")
	}
}

func renamedBlock(r *reader) {
	twoBlocks(r)
	r.Write("main.tf", strings.Replace(dbAndWeb, `"web"`, `"frontend"`, 1))
}

func renamedBlockAndBucket(r *reader) {
	renamedBlock(r)
	r.startBucket()
}

func occupiedKey(r *reader) {
	twoBlocks(r)
	r.startBucket()
	r.Write("../other.tfstate", `{"version": 4, "terraform_version": "1.5.7", "serial": 12, "lineage": "other",
		"outputs": {"vpc": {"value": "vpc-1", "type": "string"}}, "resources": []}`)
	r.MustSurgeon("migrate", "../other.tfstate", "s3://acme-states/prod.tfstate?region=us-east-1&use_lockfile=true", "--yes")
}

func forkedState(r *reader) {
	twoBlocks(r)
	r.Write("theirs.tfstate", r.Read("terraform.tfstate"))
	r.Write("main.tf", dbAndWeb+cache)
	r.MustRun("apply", "-auto-approve", "-state=theirs.tfstate")
	const queue = "\n" + `resource "terraform_data" "queue" {}`
	r.apply(dbAndWeb + queue)
	r.Write("main.tf", dbAndWeb+cache+queue)
}

func damagedState(r *reader) {
	twoBlocks(r)
	r.Write("main.tf", dbAndWeb+cache)
	r.MustRun("apply", "-auto-approve")
	start, _, _ := strings.Cut(r.Read("terraform.tfstate"), "nginx")
	r.Write("terraform.tfstate", start)
}

func failedApply(r *reader) {
	server := testenv.StartHTTPState(r.t)
	r.actual["https://states.example.com"] = server.URL
	r.Write("backend.tf", "terraform {\n"+server.Block("/app")+"\n}\n")
	twoBlocks(r)
	r.Write("main.tf", dbAndWeb+cache)
	for _, method := range []string{http.MethodPost, "UNLOCK"} {
		server.Inject(testenv.HTTPFault{Method: method, Times: -1, Status: http.StatusForbidden})
	}
	if result := r.Run("apply", "-auto-approve"); result.Code != 1 {
		r.t.Fatalf("the apply should have failed: %s", result)
	}
	server.Heal()
}

func legacyState(r *reader) {
	old := testenv.NewProject(r.t, "terraform-0.11.14", map[string]string{"main.tf": `
resource "random_pet" "name" { count = 1 }
resource "random_id" "tag" { byte_length = 4 }
resource "null_resource" "setup" {}
`})
	old.Init()
	old.MustRun("apply", "-auto-approve")
	r.Write("terraform.tfstate", old.Read("terraform.tfstate"))
}

func threeUnits(r *reader) {
	r.Write("live/root.hcl", `remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite_terragrunt" }
  config   = { path = "${get_parent_terragrunt_dir()}/${path_relative_to_include()}.tfstate" }
}`)
	for unit, module := range map[string]string{"net": "net", "dev": "app", "prod": "app"} {
		r.Write("live/"+unit+"/terragrunt.hcl", `include "root" { path = find_in_parent_folders("root.hcl") }
terraform { source = "../../modules//`+module+`" }`)
	}
	r.Write("modules/net/main.tf", `resource "terraform_data" "vpc" {}`)
	r.Write("modules/net/dns.tf", `resource "terraform_data" "dns" {}`)
	r.Write("modules/app/main.tf", `resource "random_id" "app" { byte_length = 4 }`)
	terragrunt := *r.Project
	terragrunt.Tool = testenv.Tool(r.t, "terragrunt")
	terragrunt.MustRun("run", "--all", "--non-interactive", "--working-dir", "live", "--", "apply")
}
