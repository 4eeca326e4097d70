package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func withEachTool(t *testing.T, test func(t *testing.T, tool string)) {
	t.Helper()
	for _, tool := range []string{"terraform", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			test(t, tool)
		})
	}
}

// follow runs the tfsurgeon command that comes after lead, through a shell, and agrees to its write.
func follow(t *testing.T, p *testenv.Project, advice testenv.Result, lead string) testenv.Result {
	t.Helper()
	_, rest, found := strings.Cut(advice.Stdout+advice.Stderr, lead+": tfsurgeon ")
	if !found {
		t.Fatalf("no command follows %q in:\n%s", lead, advice)
	}
	arguments, _, _ := strings.Cut(rest, "\n")
	cmd := p.SurgeonCommand()
	cmd.Args = []string{"sh", "-c", `"$0" ` + arguments + " --yes", cmd.Path}
	cmd.Path = "/bin/sh"
	return testenv.Capture(t, cmd)
}

// indentedState is the stored state in Terraform's layout. OpenTofu writes it on one line.
func indentedState(p *testenv.Project) string {
	return string(jsonspan.Indented("  ").Format(jsonspan.Value(p.Read("terraform.tfstate"))))
}

func removeFiles(t *testing.T, p *testenv.Project, names ...string) {
	t.Helper()
	for _, name := range names {
		if err := os.RemoveAll(filepath.Join(p.Dir, name)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestDoctorFindsWhatStopsEveryPlan(t *testing.T) {
	t.Parallel()
	withEachTool(t, func(t *testing.T, tool string) {
		const config = "resource \"random_password\" \"a\" { length = 12 }\nresource \"terraform_data\" \"b\" {}\n"
		p := appliedProject(t, tool, map[string]string{"main.tf": config + `resource "null_resource" "orphan" {}`})
		p.Write("main.tf", config)
		healthy := indentedState(p)
		damage := func(pairs ...string) { p.Write("terraform.tfstate", strings.NewReplacer(pairs...).Replace(healthy)) }
		// One provider is built in, and one is only in the state, but installed.
		expect(t, p.Surgeon("doctor"), 0, "No problems found")
		if tool == "tofu" {
			damage("registry.opentofu.org", "registry.terraform.io")
			expect(t, p.Surgeon("doctor"), 0, "No problems found")
		}

		damage(`"schema_version": 3`, `"schema_version": 2`)
		expect(t, p.Surgeon("doctor"), 0, "No problems found")
		damage(`"schema_version": 3`, `"schema_version": 2`, `"length": 12`, `"length": [12]`)
		expect(t, p.Run("plan"), 1)
		expect(t, p.Surgeon("doctor"), 2, "error cannot-upgrade", "random_password.a")
		expect(t, p.Surgeon("explain"), 1, "tfsurgeon doctor")

		damage("hashicorp/random", "hashicorp/var")
		expect(t, p.Run("plan"), 1)
		report := p.Surgeon("doctor")
		expect(t, report, 2, "error missing-provider", "hashicorp/var")
		expect(t, follow(t, p, report, "Record that"), 0, "Written.")
		p.MustRun("plan")

		// Before init, a provider that only the state names is a fault only if a block contradicts it.
		removeFiles(t, p, ".terraform", ".terraform.lock.hcl")
		damage()
		expect(t, p.Surgeon("doctor", "--verbose"), 0, "only init can tell")
		damage("hashicorp/random", "hashicorp/var")
		expect(t, p.Surgeon("doctor"), 2, "warning missing-provider")
		expect(t, surgeon(t, "doctor", "--state", filepath.Join(p.Dir, "terraform.tfstate")), 0, "No problems found")
	})
}

func TestDoctorOnAnEncryptedState(t *testing.T) {
	t.Parallel()
	config := func(name, settings string) string {
		return fmt.Sprintf(`variable "key" {}
terraform {
  encryption {
    key_provider "pbkdf2" %q {
      iterations = 200000
      passphrase = var.key
      %s
    }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.%[1]s }
    state { method = method.aes_gcm.m }
  }
}
resource "terraform_data" "a" {}
`, name, settings)
	}
	const key = `key = "a passphrase for this test only"`
	p := appliedProject(t, "tofu", map[string]string{"main.tf": config("old", ""), "terraform.tfvars": key})
	sealed := p.Read("terraform.tfstate")
	bare := func(content string) testenv.Result {
		p.Write("elsewhere/copy", content)
		return surgeon(t, "doctor", "--state", filepath.Join(p.Dir, "elsewhere/copy"))
	}
	expect(t, bare(sealed), 0, "content was not checked", "serial 1", "key_provider.pbkdf2.old")
	expect(t, bare(sealed[:len(sealed)/2]), 2, "encrypted by OpenTofu, and damaged")
	broken := strings.Replace(sealed, `"encrypted_data":"`, `"encrypted_data":"!`, 1)
	expect(t, bare(broken), 2, "error broken-envelope")
	expect(t, bare(strings.Replace(sealed, "encryption_version", "x", 1)), 2, "error broken-envelope")

	removeFiles(t, p, "terraform.tfvars")
	expect(t, p.Surgeon("doctor"), 0, "content was not checked")
	p.Write("terraform.tfvars", `key = "another passphrase than that one"`)
	expect(t, p.Surgeon("doctor"), 2, "error cannot-decrypt")
	p.Write("terraform.tfvars", key)

	p.Write("main.tf", config("new", ""))
	report := p.Surgeon("doctor")
	expect(t, report, 2, "error key-provider-renamed", `key_provider "pbkdf2" "new"`)
	alias := regexp.MustCompile(`encrypted_metadata_alias = "[^"]+"`).FindString(report.Stdout)
	expect(t, p.Surgeon("list"), 1, "key_provider.pbkdf2.old", alias)
	expect(t, p.Surgeon("taint", "terraform_data.a", "--yes"), 1, alias)
	p.Write("main.tf", config("new", alias))
	expect(t, p.Surgeon("doctor"), 0, "No problems found in terraform.tfstate")

	p.Write("terraform.tfstate", broken)
	expect(t, p.Surgeon("doctor"), 2, "error broken-envelope")
}

func TestExplainNamesABlockedMove(t *testing.T) {
	t.Parallel()
	withEachTool(t, func(t *testing.T, tool string) {
		call := func(key string) string {
			return fmt.Sprintf("module \"m\" {\n source = \"./m\"\n for_each = toset([%q])\n}\n", key)
		}
		block := func(name string) string { return fmt.Sprintf("resource \"random_id\" %q { byte_length = 4 }\n", name) }
		moved := func(from, to string) string { return fmt.Sprintf("moved {\n from = %s\n to = %s\n}\n", from, to) }
		p := appliedProject(t, tool, map[string]string{"main.tf": call("1") + block("old") + block("new"), "m/main.tf": block("a") + block("b")})
		p.Write("main.tf", call("a")+block("new")+moved(`module.m["1"]`, `module.m["a"]`)+moved("random_id.old", "random_id.new"))
		p.Write("m/main.tf", block("a")+block("b")+block("c"))
		p.MustRun("import", `module.m["a"].random_id.c`, "p-9hUg")
		expect(t, p.Run("plan", "-out", "saved"), 0, "could not move")

		expect(t, p.Surgeon("explain", "--plan", "saved", "--json"), 2, `"cause": "move-blocked"`)
		report := p.Surgeon("explain")
		expect(t, report, 2, `the state already has module.m["a"].random_id.c`, "the state already has random_id.new")
		expect(t, follow(t, p, report, "Or for all of its module"), 0, "Written.")
		expect(t, follow(t, p, report, "To let this one move, and leave the other unmanaged"), 0, "Written.")
		expect(t, p.Run("plan", "-no-color"), 0, "0 to add, 0 to change, 0 to destroy")
	})
}

func TestObjectsWhoseClusterIsGone(t *testing.T) {
	t.Parallel()
	withEachTool(t, func(t *testing.T, tool string) {
		// The cluster has every namespace, and lets nobody read one of them.
		cluster := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			name := filepath.Base(r.URL.Path)
			if name == "private" {
				w.WriteHeader(http.StatusForbidden)
				fmt.Fprint(w, `{"kind":"Status","apiVersion":"v1","status":"Failure","reason":"Forbidden","message":"it is forbidden","code":403}`)
				return
			}
			fmt.Fprintf(w, `{"kind":"Namespace","apiVersion":"v1","metadata":{"name":%q}}`, name)
		}))
		t.Cleanup(cluster.Close)
		var blocks string
		var records []string
		for _, name := range []string{"a", "private"} {
			blocks += fmt.Sprintf("resource \"kubernetes_namespace_v1\" %q {\n metadata { name = %[1]q }\n}\n", name)
			records = append(records, fmt.Sprintf(`{"mode":"managed","type":"kubernetes_namespace_v1","name":%q,
				"provider":"provider[\"registry.terraform.io/hashicorp/kubernetes\"]",
				"instances":[{"schema_version":0,"attributes":{"id":%[1]q,"wait_for_default_service_account":false,"metadata":[{"name":%[1]q}]}}]}`, name))
		}
		state := `{"version":4,"terraform_version":"1.5.7","serial":3,"lineage":"l","outputs":{},"resources":[` + strings.Join(records, ",") + `]}`
		provider := fmt.Sprintf("provider \"kubernetes\" { host = %q }\n", cluster.URL)
		p := testenv.NewProject(t, tool, map[string]string{"main.tf": provider + blocks, "terraform.tfstate": state})
		p.Init()
		const lead = "Only if they are gone for good, forget them"

		report := p.Surgeon("explain")
		expect(t, report, 1, "expired", "tfsurgeon rm kubernetes_namespace_v1.private")
		// The plan does not fail on this one, so nothing excuses creating it again.
		expect(t, p.Surgeon("rm", "kubernetes_namespace_v1.a", "--yes"), 1, "Nothing was written")

		cluster.Close()
		report = p.Surgeon("rescue", "--dry-run")
		expect(t, report, 1, "only down", "rm --provider")
		expect(t, follow(t, p, report, lead), 0, "Expected:", "Written.")
		p.MustRun("plan")

		// Here the provider itself fails, and goes on failing for as long as the blocks are there.
		p.Write("terraform.tfstate", state)
		p.Write("main.tf", fmt.Sprintf("provider \"kubernetes\" {\n host = %q\n proxy_url = \"://none\"\n}\n", cluster.URL)+blocks)
		report = p.Surgeon("explain")
		expect(t, report, 1, "Delete their blocks")
		expect(t, follow(t, p, report, lead), 0, "Not verified", "Written.")
	})
}

const lostConfig = `
provider "random" { alias = "other" }
resource "random_password" "p" {
  provider = random.other
  length   = 12
  keepers  = { k = sensitive("marked by hand") }
}
resource "terraform_data" "d" {
  for_each         = toset(["k"])
  input            = { list = tolist(["a"]), map = tomap({ k = sensitive("b") }), big = 12345678901234567890123, none = tostring(null) }
  triggers_replace = toset([random_password.p.id])
}
resource "terraform_data" "copy" { triggers_replace = terraform_data.d["k"].output.list }
module "m" {
  source    = "./m"
  count     = 1
  providers = { random = random.other }
}
output "set" { value = toset([12345678901234567890123]) }
output "secret" {
  value     = random_password.p.result
  sensitive = true
}
`

func TestRestoreFromWhatIsLeft(t *testing.T) {
	t.Parallel()
	withEachTool(t, func(t *testing.T, tool string) {
		p := appliedProject(t, tool, map[string]string{
			"main.tf": lostConfig, "more.tf": `output "word" { value = "stored" }`,
			"m/main.tf": "terraform {\n required_providers {\n random = {}\n}\n}\nresource \"random_id\" \"a\" { byte_length = 4 }",
		})
		type records struct {
			Lineage            string
			Outputs, Resources any
		}
		read := func() (r records) {
			// A version that is left out is 0.
			text := regexp.MustCompile(`,\s*"identity_schema_version": 0`).ReplaceAllString(indentedState(p), "")
			decoder := json.NewDecoder(strings.NewReader(text))
			decoder.UseNumber()
			if err := decoder.Decode(&r); err != nil {
				t.Fatal(err)
			}
			return r
		}
		restore := func(file string, want records, texts ...string) {
			t.Helper()
			removeFiles(t, p, "terraform.tfstate", "terraform.tfstate.backup")
			expect(t, p.Surgeon("repair", "--restore", file, "--yes"), 0, texts...)
			if got := read(); !reflect.DeepEqual(got, want) {
				t.Errorf("from %s:\n got %v\nwant %v", file, got, want)
			}
		}
		original := read()
		whole := p.Read("terraform.tfstate")
		p.Write("state.json", p.MustRun("show", "-json").Stdout)
		expect(t, p.Surgeon("repair", "--restore", "state.json", "--yes"), 1, "the stored state is whole")

		// The plan proposes another output and another object, and neither may be stored.
		p.Write("more.tf", "output \"word\" { value = \"planned\" }\nresource \"terraform_data\" \"planned\" {}")
		p.MustRun("plan", "-out", "saved")
		p.Write("plan.json", p.MustRun("show", "-json", "saved").Stdout)
		for _, file := range []string{"state.json", "plan.json", "saved"} {
			expect(t, p.Surgeon("push", file), 1, "repair --restore")
			expect(t, p.Surgeon("adopt", "--from", file), 1, "repair --restore "+file)
		}
		restore("saved", original, "Expected:", "terraform_data.planned")
		// From here on, the journal knows the lineage.
		restore("plan.json", original, "Expected:", "private data")
		p.Write("more.tf", `output "word" { value = "stored" }`)
		restore("state.json", original, "Verified:")

		p.Write("terraform.tfstate", whole)
		p.MustRun("taint", "module.m[0].random_id.a")
		p.Write("terraform.tfstate", strings.Replace(indentedState(p), `"status": "tainted",`,
			`"deposed": "00000001", "schema_version": 0, "attributes": {"id": "AAAAAA", "byte_length": 4}}, {"status": "tainted",`, 1))
		p.Write("state.json", p.MustRun("show", "-json").Stdout)
		p.Write("terraform.tfstate", `{"version":4,"terraform_version":"1.5.7","serial":1,"lineage":"new","outputs":{},"resources":[]}`)
		expect(t, p.Surgeon("repair", "--restore", "state.json", "--yes"), 0, "Expected:")
		expect(t, p.Surgeon("list", "--status", "tainted"), 0, "module.m[0].random_id.a")
		expect(t, p.Surgeon("list", "--status", "deposed", "--json"), 0, "00000001")

		// A replacement that the file does not account for is refused.
		removeFiles(t, p, "terraform.tfstate")
		p.Write("main.tf", strings.Replace(lostConfig, "= 12\n", "= 13\n", 1))
		expect(t, p.Surgeon("repair", "--restore", "state.json", "--yes"), 2, "Failed:", "random_password.p")
	})
}

// This version shows the marks of a schema, and would plan an update if the state had them.
func TestRestoreForAnOlderTerraform(t *testing.T) {
	t.Parallel()
	p := appliedProject(t, "terraform-1.5.7", map[string]string{"main.tf": `resource "random_password" "p" { length = 12 }`})
	p.Write("state.json", p.MustRun("show", "-json").Stdout)
	removeFiles(t, p, "terraform.tfstate")
	expect(t, p.Surgeon("repair", "--restore", "state.json", "--yes"), 0, "Verified: Terraform 1.5.7")
}
