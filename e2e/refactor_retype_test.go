package e2e_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/emulator"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

const oldTypes = `resource "random_string" "db" {
  length  = 20
  special = false
  keepers = { a = "b" }
}
resource "null_resource" "job" {
  triggers = { version = 1 }
}
resource "terraform_data" "user" {
  triggers_replace = [null_resource.job.id, null_resource.job.triggers.version]
  depends_on       = [random_string.db]
  provisioner "local-exec" { command = "test ${random_string.db.id} != none" }
}
`

func TestRetypeKeepsGeneratedValuesAndDependencies(t *testing.T) {
	inBothTools(t, func(t *testing.T, tool string) {
		p := newApplied(t, tool, map[string]string{"main.tf": oldTypes})
		before := p.sources()
		stored := func(path string) string { return gjson.Get(p.Read("terraform.tfstate"), path).String() }
		password := stored(`resources.#(name=="db").instances.0.attributes.result`)

		p.refusesMove(1, []string{"the resource types differ", "--retype"}, "random_string.db", "random_password.db")
		p.refusesMove(1, []string{"random_string.db cannot become random_uuid.db"}, "random_string.db", "random_uuid.db", "--retype")
		p.Write("moves.txt", "random_string.db random_password.db\nnull_resource.job terraform_data.job\n")
		before["project/moves.txt"] = p.Read("moves.txt")
		result := p.mv("Verified", "--from", "moves.txt", "--retype", "--write-config")
		if output := result.Stdout + result.Stderr; strings.Contains(output, password) || strings.Contains(output, "only copy") {
			t.Errorf("the password is shown, or said to be lost: %s", result)
		}
		p.wantFile("main.tf", strings.NewReplacer(
			"random_string.db.id", "random_password.db.result", "random_string", "random_password", "null_resource", "terraform_data",
			"triggers = { version = 1", `triggers_replace = { version = "1"`, ".triggers.", ".triggers_replace.",
		).Replace(oldTypes))
		if got := stored(`resources.#(type=="random_password").instances.0.attributes.result`); got != password {
			t.Error("the password has changed")
		}
		if got := stored(`resources.#(name=="user").instances.0.dependencies|@ugly`); got != `["random_password.db","terraform_data.job"]` {
			t.Errorf("the dependencies are %s", got)
		}
		p.MustRun("plan", "-detailed-exitcode") // An init would drop the null provider from the lock file.
		p.wantUndoneTo(before)
	})
}

func TestRetypeThroughInferScriptsAndTheTUI(t *testing.T) {
	t.Parallel()
	p := newApplied(t, "terraform", map[string]string{"main.tf": `resource "null_resource" "a" {}`})
	p.Write("main.tf", `resource "terraform_data" "a" {}`)
	p.refusesMove(2, []string{"tfsurgeon mv null_resource.a terraform_data.a --retype"}, "--infer")

	p.mv("Verified", "null_resource.a", "terraform_data.a", "--retype", "--emit")
	p.says(p.MustRun("plan", "-no-color"), "0 to add, 0 to change, 0 to destroy")
	p.MustSurgeon("undo", "--yes")

	p.MustSurgeon("mv", "null_resource.a", "terraform_data.a", "--retype", "--record", "retype.hcl")
	p.says(p.MustSurgeon("run", "retype.hcl", "--yes"), "Verified")
	p.wantClean()
	p.MustSurgeon("undo", "--yes")

	term := p.TUI()
	term.Press("m", emulator.CtrlU, "terraform_data.a")
	term.See("This changes the resource type")
	term.Press(emulator.Enter)
	term.See("1 staged")
	term.Press("c")
	term.See("c commit", "null_resource became terraform_data")
	term.Press("c")
	term.See("Write this?", "Verified")
	term.Press("y")
	term.See("Written as transaction")
	p.wantClean()
}

func TestRetypeOfATaintedObjectIsExpected(t *testing.T) {
	t.Parallel()
	p := newApplied(t, "terraform", map[string]string{"main.tf": `resource "null_resource" "a" {}`})
	p.MustRun("taint", "null_resource.a")
	p.refusesMove(2, []string{"Failed"}, "null_resource.a", "terraform_data.a", "--retype")
	p.mv("Expected", "null_resource.a", "terraform_data.a", "--retype", "--write-config")
}

func TestRetypeOfATypeThatTheProviderHasRemoved(t *testing.T) {
	t.Parallel()
	p := newApplied(t, "terraform", map[string]string{"main.tf": `resource "random_pet" "a" {}`})
	stored := strings.ReplaceAll(p.Read("terraform.tfstate"), "random_pet", "random_animal")
	p.Write("terraform.tfstate", strings.Replace(stored, `"length"`, `"habitat": "sea", "length"`, 1))
	p.refusesMove(1, []string{"no place for habitat"}, "random_animal.a", "random_pet.a", "--retype")

	p.Write("terraform.tfstate", stored)
	p.Write("main.tf", `resource "random_animal" "a" {}`)
	p.mv("Verified", "random_animal.a", "random_pet.a", "--retype", "--write-config")
	p.wantClean()
}

func TestRetypeOnAWSTakesNoNamesake(t *testing.T) {
	t.Parallel()
	moto := testenv.StartMoto(t)
	moto.Python(t, `boto3.client("iam").create_group(GroupName="ci")`)
	p := newApplied(t, "terraform", map[string]string{"main.tf": `resource "aws_iam_user" "ci" { name = "ci" }
resource "aws_alb_target_group" "web" {
  name        = "web"
  target_type = "lambda"
}
`}, moto.Env()...)
	p.refusesMove(2, []string{"finds another object, with another arn"}, "aws_iam_user.ci", "aws_iam_group.ci", "--retype", "--write-config")
	p.mv("Verified", "aws_alb*.*", "aws_lb$1.$2", "--retype", "--write-config")
	p.wantClean()
}

// deprecatedOnKubernetes has 20 objects of deprecated types, and one of a type that is not.
func deprecatedOnKubernetes() string {
	const pods = `template {
      metadata { labels = { app = "web" } }
      spec {
        service_account_name = kubernetes_service_account.it.metadata[0].name
        container {
          name  = "web"
          image = "nginx"
        }
      }
    }`
	const rule = `rule {
    api_groups = [""]
    resources  = ["pods"]
    verbs      = ["get"]
  }`
	const selector = `selector { match_labels = { app = "web" } }`
	binding := func(kind, role string) string {
		return fmt.Sprintf("role_ref {\napi_group = \"rbac.authorization.k8s.io\"\nkind = %q\nname = %s.it.metadata[0].name\n}\n", kind, role) +
			"subject {\nkind = \"User\"\nname = \"ops\"\napi_group = \"rbac.authorization.k8s.io\"\n}"
	}
	var text strings.Builder
	add := func(kind, namespace, body string) {
		fmt.Fprintf(&text, "resource \"kubernetes_%s\" \"it\" {\n  metadata {\n    name = %q\n    %s\n  }\n  %s\n}\n", kind, strings.ReplaceAll(kind, "_", "-"), namespace, body)
	}
	for kind, body := range map[string]string{
		"namespace": "", "cluster_role": rule, "cluster_role_binding": binding("ClusterRole", "kubernetes_cluster_role"),
		"priority_class": "value = 10", "storage_class": `storage_provisioner = "example.com/none"`,
		"ingress_class": `spec { controller = "example.com/none" }`,
	} {
		add(kind, "", body)
	}
	for kind, body := range map[string]string{
		"config_map": `data = { a = "b" }`, "config_map_v1": "", "secret": `data = { password = "not-a-real-password" }`, "service_account": "",
		"role": rule, "role_binding": binding("Role", "kubernetes_role"),
		"service":                 "spec {\nport { port = 80 }\n}",
		"endpoints":               "subset {\naddress { ip = \"10.0.0.4\" }\nport { port = 80 }\n}",
		"limit_range":             "spec {\nlimit {\ntype = \"Pod\"\nmax = { cpu = \"2\" }\n}\n}",
		"network_policy":          "spec {\npod_selector {}\npolicy_types = [\"Ingress\"]\n}",
		"persistent_volume_claim": "wait_until_bound = false\nspec {\naccess_modes = [\"ReadWriteOnce\"]\nresources { requests = { storage = \"1Gi\" } }\n}",
		"deployment":              "wait_for_rollout = false\nspec {\n" + selector + "\n" + pods + "\n}",
		"stateful_set":            "wait_for_rollout = false\nspec {\nservice_name = kubernetes_service.it.metadata[0].name\n" + selector + "\n" + pods + "\n}",
		"job":                     "wait_for_completion = false\nspec {\n" + strings.Replace(pods, "container {", "restart_policy = \"Never\"\ncontainer {", 1) + "\n}",
		"horizontal_pod_autoscaler": "spec {\nmax_replicas = 2\ntarget_cpu_utilization_percentage = 50\n" +
			"scale_target_ref {\nkind = \"Deployment\"\napi_version = \"apps/v1\"\nname = kubernetes_deployment.it.metadata[0].name\n}\n}",
	} {
		add(kind, "namespace = kubernetes_namespace.it.metadata[0].name", body)
	}
	return strings.Replace(text.String(), `"kubernetes_config_map_v1" "it"`, `"kubernetes_config_map_v1" "current"`, 1)
}

func TestOneCommandRetypesARootModuleOnKubernetes(t *testing.T) {
	t.Parallel()
	cluster := testenv.StartCluster(t)
	p := newApplied(t, "terraform", map[string]string{"main.tf": deprecatedOnKubernetes()}, cluster.Env()...)
	uids := func() map[string]bool {
		all := map[string]bool{}
		for _, o := range p.state().Objects() {
			all[gjson.GetBytes(o.Attributes(), "metadata.0.uid").Str] = true
		}
		return all
	}
	p.apply() // The provider respells some empty values at its first refresh.
	before := uids()
	result := p.mv("Verified", "kubernetes_*.*", "kubernetes_${1}_v1.$2", "--retype", "--write-config")
	p.says(result, "Left alone", "kubernetes_config_map_v1")
	p.wantClean()
	p.apply()
	if after := uids(); len(after) != 21 || !maps.Equal(before, after) || strings.Contains(result.Stdout, "not-a-real") {
		t.Errorf("the objects were %v, and are %v: %s", before, after, result)
	}
	for _, o := range p.state().Objects() {
		if !strings.HasSuffix(o.Addr().Type, "_v1") {
			t.Errorf("%s is left", o.Addr())
		}
	}
}
