package e2e

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const legacyStateName = "terraform.tfstate"

// legacyProject holds one configuration of a set in fixtures/legacy.
func legacyProject(t *testing.T, tool, dir string) *testenv.Project {
	t.Helper()
	p := testenv.NewProject(t, tool, nil)
	if err := os.CopyFS(p.Dir, os.DirFS(testenv.Fixture(t, "legacy/"+dir))); err != nil {
		t.Fatal(err)
	}
	return p
}

func legacyState(t *testing.T, set string) string {
	t.Helper()
	return fileText(t, testenv.Fixture(t, "legacy/"+set+"/"+legacyStateName))
}

// plannedAfterUpgrade lists what the project's own tool plans, as "ACTION ADDRESS".
func plannedAfterUpgrade(t *testing.T, p *testenv.Project) []string {
	t.Helper()
	p.Init()
	result := p.Run("plan", "-json", "-detailed-exitcode")
	var changes []string
	for line := range strings.Lines(result.Stdout) {
		var message struct {
			Type   string
			Change struct {
				Action   string
				Resource struct{ Addr string }
			}
			Outputs map[string]struct{ Action string }
		}
		if err := json.Unmarshal([]byte(line), &message); err != nil {
			t.Fatal(err)
		}
		if message.Type == "planned_change" {
			changes = append(changes, message.Change.Action+" "+message.Change.Resource.Addr)
		}
		for name, output := range message.Outputs {
			if output.Action != "noop" {
				changes = append(changes, output.Action+" output."+name)
			}
		}
	}
	expect(t, result, 2*min(len(changes), 1))
	slices.Sort(changes)
	return changes
}

func requireUpgradedPlan(t *testing.T, p *testenv.Project, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, plannedAfterUpgrade(t, p)); diff != "" {
		t.Errorf("the plan of %s (-want +got):\n%s", filepath.Base(p.Tool), diff)
	}
	p.MustRun("show", "-json") // trap 21
}

// Traps 1, 2, 4, 5, 7, 8, 12, 14, 15, 21 and 22.
func TestUpgradeLocalSets(t *testing.T) {
	t.Parallel()
	for _, set := range []struct {
		name        string
		plan, notes []string
	}{
		{"local-011", []string{"replace null_resource.broken[1]"}, []string{
			"data.template_file.motd", "Dropped b64,", "file_permission had no value", "random_pet.one -> random_pet.one[0]", "output.port", "refuses the flat form",
		}},
		{"deposed-011", []string{"delete null_resource.swap", "replace null_resource.swap"}, []string{"module.worker.provider.random.inner becomes"}},
		{"local-012", nil, []string{"Dropped b64,"}},
	} {
		for _, tool := range []string{"terraform", "tofu"} {
			t.Run(set.name+"/"+tool, func(t *testing.T) {
				t.Parallel()
				p, old := legacyProject(t, tool, set.name+"/modern"), legacyState(t, set.name)
				p.Write(legacyStateName, old)
				if tool == "terraform" { // Half initialised; OpenTofu's directory is not at all.
					expect(t, p.Run("init", "-no-color"), 1, "Invalid legacy provider address")
				}
				result := p.Surgeon("upgrade", "--yes")
				expect(t, result, 0, set.notes...)
				for _, secret := range []string{"DdHRix8y", "VC7%OR6r8b!q"} {
					if strings.Contains(result.String(), secret) {
						t.Errorf("a secret was printed:\n%s", result)
					}
				}
				requireUpgradedPlan(t, p, set.plan...)
				upgraded := p.Read(legacyStateName)
				if strings.Contains(upgraded, "opentofu.org") != (tool == "tofu") {
					t.Error("the state names the other tool's registry")
				}
				if tool == "tofu" {
					return
				}
				expect(t, p.Surgeon("upgrade", "--yes"), 0, "up to date")
				if p.Read(legacyStateName) != upgraded {
					t.Error("a second upgrade wrote")
				}
				p.MustSurgeon("undo", "--yes", "--allow-unverified")
				serial := regexp.MustCompile(`"serial": \d+`)
				if diff := cmp.Diff(serial.ReplaceAllString(old, ""), serial.ReplaceAllString(p.Read(legacyStateName), "")); diff != "" {
					t.Errorf("after undo (-want +got):\n%s", diff)
				}
			})
		}
	}
}

// upgradeApplied upgrades what an old binary applied, and requires a clean plan from both tools.
func upgradeApplied(t *testing.T, old *testenv.Project, set string, env []string, notes ...string) {
	t.Helper()
	old.Init()
	old.MustRun("apply", "-auto-approve", "-no-color")
	state, stored := old.Read(legacyStateName), map[string]string(nil)
	if set == "aws-011" {
		state, stored = withOlderAWSObjects(t, state), olderAWSValues
	}
	for _, tool := range []string{"terraform", "tofu"} {
		p := legacyProject(t, tool, set+"/modern")
		p.Env = append(p.Env, env...)
		p.Write(legacyStateName, state)
		if tool == "terraform" {
			// What the old binary's init left is still there.
			if err := os.Rename(filepath.Join(old.Dir, ".terraform"), filepath.Join(p.Dir, ".terraform")); err != nil {
				t.Fatal(err)
			}
			if err := os.Remove(filepath.Join(p.Dir, ".terraform", "plugin_path")); err != nil {
				t.Fatal(err)
			}
			result := p.Surgeon("upgrade", "--yes")
			expect(t, result, 0, notes...)
			if strings.Contains(result.String(), "PRIVATE KEY") {
				t.Error("a key was printed")
			}
			requireStored(t, p, stored)
			state = p.Read(legacyStateName)
			requireUpgradedPlan(t, p)
		} else if changes := plannedAfterUpgrade(t, p); len(changes) > 0 {
			t.Errorf("OpenTofu plans %v for what was upgraded with Terraform", changes)
		}
	}
}

// Traps 5, 6 and 17.
func TestUpgradeTLS(t *testing.T) {
	t.Parallel()
	upgradeApplied(t, legacyProject(t, "terraform-0.11.14", "tls-011/old"), "tls-011", nil, "private_key_pem held a digest", "subject.street_address is empty")
}

// Traps 9 and 18 to 21.
func TestUpgradeAWS(t *testing.T) {
	t.Parallel()
	for set, tool := range map[string]string{"aws-011": "terraform-0.11.14", "aws-012": "terraform-0.12.31"} {
		t.Run(set, func(t *testing.T) {
			t.Parallel()
			moto, old := testenv.StartMoto(t), legacyProject(t, tool, set+"/old")
			old.Write("main.tf", strings.ReplaceAll(old.Read("main.tf"), "http://127.0.0.1:5102", moto.URL))
			old.Env = append(old.Env, moto.Env()...)
			upgradeApplied(t, old, set, moto.Env(), "data.aws_iam_policy_document.read")
		})
	}
}

// version3 makes a state from "[MODULE/]KEY" and flat attributes, in pairs.
func version3(pairs ...string) string {
	resources := map[string][]string{}
	for pair := range slices.Chunk(pairs, 2) {
		path, key := `"root"`, pair[0]
		if module, rest, nested := strings.Cut(key, "/"); nested {
			path, key = fmt.Sprintf(`"root",%q`, module), rest
		}
		resources[path] = append(resources[path], fmt.Sprintf(`%q:{"primary":{"attributes":{%s}}}`, key, pair[1]))
	}
	var modules []string
	for path, entries := range resources {
		modules = append(modules, fmt.Sprintf(`{"path":[%s],"resources":{%s}}`, path, strings.Join(entries, ",")))
	}
	return `{"version":3,"serial":1,"lineage":"l","modules":[` + strings.Join(modules, ",") + `]}`
}

func TestUpgradeTraps(t *testing.T) {
	t.Parallel()
	const plain, counted = `resource "null_resource" "a" {}`, `resource "null_resource" "a" { count = 1 }`
	const pet = `"id":"a-b","length":"2","separator":"-"`
	for _, c := range []struct {
		name, config, state string
		code                int
		says                string
		plan                []string
	}{
		{"3 removed type", plain, version3("null_resource.a", `"id":"1"`, "null_gone.a", `"id":"2"`), 1, `no resource type "null_gone"`, nil},
		{"4 lost provider block", plain, version3("null_resource.a", `"id":"1"`, "m/null_resource.b", `"id":"2"`), 1, "lost both", nil},
		{"6 empty string", `resource "random_pet" "a" {}`, version3("random_pet.a", pet+`,"prefix":""`), 0, "prefix is empty", nil},
		{"8 map with numeric keys", `resource "null_resource" "a" { triggers = { "80" = "x" } }`,
			strings.Replace(version3("null_resource.a", `"id":"1","triggers.#":"1","triggers.80":"x"`), `"version":3`, `"version":1`, 1), 0, "1 -> 4", nil},
		{"10 copy", counted, version3("null_resource.a", `"id":"1"`, "null_resource.a.0", `"id":"1"`), 0, "second record", nil},
		{"10 two objects", counted, version3("null_resource.a", `"id":"1"`, "null_resource.a.0", `"id":"2"`), 2, "different records", nil},
		{"11 digits", `resource "null_resource" "_1st" {}` + "\n" + `module "m2nd" { source = "./m" }`,
			version3("null_resource.1st", `"id":"1"`, "2nd/null_resource.a", `"id":"2"`), 0, "module.2nd.null_resource.a -> module.m2nd.null_resource.a", nil},
		{"11 no successor", plain, version3("null_resource.1st", `"id":"1"`), 1, "starts with a digit", nil},
		{"13 missing file", "resource \"local_file\" \"a\" {\n filename = \"f\"\n content = \"x\"\n}",
			version3("local_file.a", `"id":"1","filename":"f","content":"x"`), 0, "local_file.a", []string{"create local_file.a"}},
		{"14 count removed", plain, version3("null_resource.a.0", `"id":"1"`), 0, "null_resource.a[0] -> null_resource.a", nil},
		{"14 and 16 behind moved blocks", `resource "null_resource" "b" { for_each = { k = 1 } }
			moved {
			  from = null_resource.a[0]
			  to   = null_resource.b["k"]
			}
			module "new" { source = "./m" }
			moved {
			  from = module.old
			  to   = module.new
			}`, version3("null_resource.a", `"id":"1"`, "old/null_resource.a.0", `"id":"2","triggers.%":"0"`), 0, "null_resource.a -> null_resource.a[0]",
			[]string{"move module.new.null_resource.a", `move null_resource.b["k"]`}},
		{"16 empty map", `resource "null_resource" "a" { triggers = {} }`, version3("null_resource.a", `"id":"1"`), 0, "triggers is empty", nil},
		{"16 reverse", plain, version3("null_resource.a", `"id":"1","triggers.%":"0"`), 0, "triggers is empty", nil},
		{"a configured value is no default", `resource "random_pet" "a" { prefix = "new" }`, version3("random_pet.a", pet), 2, "differs from its configuration", nil},
		{"a real value is kept", `resource "random_pet" "a" {}`, version3("random_pet.a", `"id":"a","length":"1","separator":"-"`), 2, "random_pet.a", nil},
		{"a replacement that the old state plans too", `resource "terraform_data" "a" { triggers_replace = "new" }`,
			strings.Replace(version3("terraform_data.a", `"id":"1"`), `{"primary"`, `{"provider":"provider.terraform","primary"`, 1), 2, "terraform_data.a", nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": c.config, "m/main.tf": plain, legacyStateName: c.state})
			result := p.Surgeon("upgrade", "--yes")
			expect(t, result, c.code, c.says)
			if c.code == 0 {
				requireUpgradedPlan(t, p, c.plan...)
			} else if p.Read(legacyStateName) != c.state {
				t.Errorf("a refused upgrade wrote:\n%s", result)
			}
		})
	}
}

func TestUpgradeTakesSourcesFromChildModules(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "terraform", map[string]string{
		"main.tf":       `module "m" { source = "./m" }`,
		"m/main.tf":     "terraform {\n required_providers {\n github = { source = \"integrations/github\" }\n }\n}\n" + `resource "github_team" "a" {}`,
		legacyStateName: version3("m/github_team.a", `"id":"1"`),
	})
	expect(t, p.Surgeon("upgrade", "--yes", "--verify=off"), 0, "from the configuration")
	if state := p.Read(legacyStateName); !strings.Contains(state, `"provider[\"registry.terraform.io/integrations/github\"]"`) {
		t.Error(state)
	}
}

func TestUpgradeVerifiesWithItsLastPlan(t *testing.T) {
	t.Parallel()
	old := version3("null_resource.a", `"id":"1"`)
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": `resource "null_resource" "a" { count = 1 }`, legacyStateName: old})
	result := p.Surgeon("upgrade", "--yes", "--out", "new.tfstate")
	expect(t, result, 0, "Verified")
	// One plan shows the index to be missing, and one that all is well.
	if plans := strings.Count(result.Stderr, "Planning"); plans != 2 {
		t.Errorf("%d plans:\n%s", plans, result)
	}
	if p.Read(legacyStateName) != old || !strings.Contains(p.Read("new.tfstate"), `"index_key": 0`) {
		t.Error("--out did not get the result")
	}
}

// A module with an absolute source is installed like a remote one.
func TestUpgradeReadsModulesThatWereNeverInstalled(t *testing.T) {
	t.Parallel()
	module := testenv.NewProject(t, "terraform", map[string]string{"main.tf": `resource "null_resource" "_1st" {}`})
	p := testenv.NewProject(t, "terraform", map[string]string{
		"main.tf": fmt.Sprintf(`module "m" { source = %q }`, module.Dir), legacyStateName: version3("m/null_resource.1st", `"id":"1"`),
	})
	expect(t, p.Surgeon("upgrade", "--yes"), 0, "-> module.m.null_resource._1st")
	if _, err := os.Stat(filepath.Join(p.Dir, ".terraform")); err == nil {
		t.Error("the user's directory was initialised")
	}
	requireUpgradedPlan(t, p)
}

func TestUpgradeOfflineThenInTheRootModule(t *testing.T) {
	t.Parallel()
	p, old := legacyProject(t, "terraform", "local-011/modern"), legacyState(t, "local-011")
	p.Write("old.tfstate", old)
	p.Write("taken", "mine")
	offline := func(args ...string) testenv.Result {
		return p.Surgeon(append([]string{"upgrade", "--yes", "--terraform", "none", "--state", "old.tfstate"}, args...)...)
	}
	expect(t, offline("--out", "taken"), 1, "--overwrite")
	expect(t, offline("--provider", "randum=a/b"), 1, `no provider named "randum"`)
	expect(t, offline("--provider", "random=nonsense"), 1, "not a provider source")
	expect(t, offline("--out", legacyStateName, "--verify=off"), 0, "hashicorp/random, the default")
	if p.Read("taken") != "mine" || p.Read("old.tfstate") != old {
		t.Error("another file was written")
	}
	expect(t, offline("--out", "taken", "--overwrite", "--provider", "null=acme/null", "--json"), 0, `"corrections"`)
	if !strings.Contains(p.Read("taken"), "registry.terraform.io/acme/null") {
		t.Error("--provider was not used")
	}
	expect(t, p.Surgeon("upgrade", "--yes", "--state", legacyStateName, "--verify=off"), 0, "up to date")

	expect(t, p.Surgeon("upgrade", "--yes"), 0, "file_permission")
	p.MustSurgeon("untaint", "null_resource.broken[1]", "--yes", "--verify=off")
	requireUpgradedPlan(t, p)
}

func TestUpgradePublicStates(t *testing.T) {
	t.Parallel()
	root := testenv.Shared(t, "data/public")
	refusals := map[string]string{
		"driftctl/invalid_version.tfstate":                    "is not a version",
		"opentofu/not-state/backend-config.tfstate":           "backend record",
		"terraform.py/remote_init.tfstate":                    "backend record",
		"terradozer/malformed.tfstate":                        "not valid JSON",
		"terraform-0.x/inline-testV1State.tfstate":            "not a resource key",
		"terraform-0.x/inline-testV1StateWithOutputs.tfstate": "not a resource key",
		"terraform-0.x/v1-to-v2-empty-path.tfstate":           "not a resource key",
		"terraform-0.x/small_test_instance.tfstate":           `"resources" twice`,
	}
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".tfstate" {
			return err
		}
		text := fileText(t, path)
		if !regexp.MustCompile(`"version": ?[123]\b|"provider": ?"[^"]*(provider\.|provider\[[^\]]*/-/)`).MatchString(text) {
			return nil
		}
		name, _ := filepath.Rel(root, path)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := testenv.NewProject(t, "terraform", map[string]string{legacyStateName: text})
			result := p.Surgeon("upgrade", "--yes", "--state", legacyStateName)
			if cause, refused := refusals[name]; refused {
				expect(t, result, 1, cause)
				return
			}
			expect(t, result, 0)
			old, err := statefile.Parse([]byte(text))
			if err != nil {
				t.Fatal(err)
			}
			var want []string
			for _, o := range old.Objects() {
				if o.Addr().Mode == statefile.Managed {
					want = append(want, o.Addr().String()+"\n")
				}
			}
			got := slices.Collect(strings.Lines(p.MustRun("state", "list").Stdout))
			if diff := cmp.Diff(slices.Compact(want), got); diff != "" {
				t.Errorf("Terraform lists (-want +got):\n%s", diff)
			}
			// Terraform's own list of the old file, which lacks version 1's tainted objects.
			listed, _ := os.ReadFile(path + ".list")
			for line := range strings.Lines(string(listed)) {
				if addr, err := statefile.ParseAddr(line); err == nil && addr.Mode == statefile.Managed && !slices.Contains(got, line) {
					t.Errorf("%s is lost", addr)
				}
			}
		})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
