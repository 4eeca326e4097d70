package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func stateWithRecords(records ...string) string {
	return `{"version":4,"terraform_version":"1.5.7","serial":3,"lineage":"l","outputs":{},"resources":[` + strings.Join(records, ",") + `]}`
}

func recordOf(provider, resourceType, name, instance string) string {
	return fmt.Sprintf(`{"mode":"managed","type":%q,"name":%q,"provider":"provider[\"%s\"]","instances":[{%s}]}`, resourceType, name, provider, instance)
}

const (
	builtinSource    = "terraform.io/builtin/terraform"
	kubernetesSource = "registry.terraform.io/hashicorp/kubernetes"
)

func TestOnlyWhatThePlanFailsOnIsExcused(t *testing.T) {
	t.Parallel()
	p := appliedProject(t, "terraform", map[string]string{"main.tf": passwordConfig + "\n" + `resource "random_password" "q" { length = 12 }`})
	p.Write("terraform.tfstate", strings.Replace(indentedState(p), `"schema_version": 3`, `"schema_version": 9`, 1))
	expect(t, p.Surgeon("rm", "--provider", "random", "--yes"), 2, "--discard random_password.p --discard random_password.q")
	expect(t, p.Surgeon("rm", "--provider", "random", "--discard", "*", "--yes"), 2, "Failed:", "create it again: random_password.q.")
	expect(t, p.Surgeon("rm", "random_password.p", "--provider", "random", "--yes"), 0, "Expected:", "Written.")
}

func TestAFilterIsNoConsentToLoseASecret(t *testing.T) {
	t.Parallel()
	const source = "registry.terraform.io/hashicorp/aws"
	p := testenv.NewProject(t, "terraform", map[string]string{"s": stateWithRecords(
		recordOf(source, "aws_iam_access_key", "k", `"schema_version":0,"attributes":{"id":"k","secret":"the-only-copy-0123"}`),
		recordOf(source, "aws_iam_user", "u", `"schema_version":0,"attributes":{"id":"u"}`),
	)})
	rm := func(args ...string) testenv.Result {
		return p.Surgeon(append([]string{"rm", "--state", "s", "--yes"}, args...)...)
	}
	expect(t, rm("--provider", "aws"), 2, "its secret secret is dropped", "--discard aws_iam_access_key.k")
	expect(t, rm("*", "--provider", "aws"), 2, "--discard aws_iam_access_key.k")
	expect(t, rm("--type", "aws_iam_user"), 0, "Written.")
	expect(t, rm("--provider", "aws", "--discard", "aws_iam_access_key.k"), 0, "Written.")
}

func TestForgottenManifestsAreNamed(t *testing.T) {
	t.Parallel()
	manifest := func(name, value string) string {
		return recordOf(kubernetesSource, "kubernetes_manifest", name, `"schema_version":1,"attributes":{"manifest":null,"object":{"value":`+value+`,"type":"dynamic"}}`)
	}
	p := testenv.NewProject(t, "terraform", map[string]string{"s": stateWithRecords(
		manifest("a", `{"kind":"ConfigMap","metadata":{"name":"settings","namespace":"web"}}`),
		manifest("b", `{"kind":"Namespace","metadata":{"name":"web","namespace":null}}`),
	)})
	expect(t, p.Surgeon("rm", "--state", "s", "*", "--yes"), 0, "ConfigMap web/settings  (kubernetes_manifest.a)", "Namespace web  (kubernetes_manifest.b)")
}

func TestUnreachableObjectsWithNoBlocks(t *testing.T) {
	t.Parallel()
	withEachTool(t, func(t *testing.T, tool string) {
		cluster := httptest.NewServer(http.NotFoundHandler())
		cluster.Close()
		p := testenv.NewProject(t, tool, map[string]string{
			"main.tf": fmt.Sprintf("provider \"kubernetes\" { host = %q }\n", cluster.URL),
			"terraform.tfstate": stateWithRecords(
				recordOf(kubernetesSource, "kubernetes_namespace_v1", "a", `"schema_version":0,"attributes":{"id":"a","metadata":[{"name":"a"}]}`),
				recordOf(builtinSource, "terraform_data", "old", `"schema_version":0,"attributes":{"id":"old"}`),
			),
		})
		p.Init()
		expect(t, p.Surgeon("rescue", "--dry-run"), 1, "cannot read kubernetes_namespace_v1.a", "rm --provider")
		report := p.Surgeon("explain")
		expect(t, report, 1, "cannot read kubernetes_namespace_v1.a", "destroys or replaces terraform_data.old")
		// No apply could destroy the other orphan until now.
		expect(t, follow(t, p, report, "Only if they are gone for good, forget them"), 0, "Expected:", "Warning: the next apply destroys terraform_data.old")
	})
}

func TestMakingWayForABlockedMove(t *testing.T) {
	t.Parallel()
	const b = "resource \"terraform_data\" \"b\" { input = \"b\" }\n"
	p := appliedProject(t, "terraform", map[string]string{"main.tf": b + `resource "terraform_data" "a" { input = "a" }`})
	p.Write("main.tf", b+"moved {\n from = terraform_data.a\n to = terraform_data.b\n}\n")
	expect(t, follow(t, p, p.Surgeon("explain"), "although the next apply then changes terraform_data.b"), 0, "Written.")
	expect(t, p.Run("plan", "-no-color"), 0, "0 to add, 1 to change, 0 to destroy")
}
