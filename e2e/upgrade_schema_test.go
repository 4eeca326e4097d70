package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// requireStored checks attributes of the project's state, given as "ADDRESS PATH" and JSON.
func requireStored(t *testing.T, p *testenv.Project, want map[string]string) {
	t.Helper()
	state, err := statefile.Parse([]byte(p.Read(legacyStateName)))
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, o := range state.Objects() {
		for place := range want {
			if text, ok := strings.CutPrefix(place, o.Ref().String()+" "); ok {
				path, err := statefile.ParsePath(text)
				if err != nil {
					t.Fatal(err)
				}
				value, _ := o.Attribute(path)
				got[place] = string(value)
			}
		}
	}
	for place, value := range want {
		if got[place] != value {
			t.Errorf("%s is %q, want %s", place, got[place], value)
		}
	}
}

// Traps 7 and 21, and a correction, for objects of an older schema version.
func TestUpgradeStoresWhatTheProviderMigrates(t *testing.T) {
	t.Parallel()
	object := func(result, extra string) string {
		return fmt.Sprintf(`{"id":"none","meta":{"schema_version":"1"},%s"attributes":{"id":"none","result":%q,"length":"8","retired":"hush-hush",
			"lower":"true","upper":"true","number":"true","special":"true","min_lower":"0","min_upper":"0","min_numeric":"0","min_special":"0"}}`, extra, result)
	}
	old := fmt.Sprintf(`{"version":3,"serial":1,"lineage":"l","modules":[{"path":["root"],"resources":{
		"random_string.counted":{"primary":%s},"random_string.fixed":{"primary":%s},"random_string.was":{"primary":%s},
		"random_string.broken":{"primary":%s,"deposed":[%s]}}}]}`,
		object("aaaaaaaa", ""), object("bbbbbbbb", ""), object("cccccccc", ""), object("dddddddd", `"tainted":true,`), object("eeeeeeee", ""))
	const config = `
resource "random_string" "counted" {
  count  = 1
  length = 8
}
resource "random_string" "fixed" {
  length  = 8
  keepers = {}
}
resource "random_string" "broken" { length = 8 }
resource "random_string" "is" { length = 8 }
moved {
  from = random_string.was
  to   = random_string.is
}`
	for _, tool := range []string{"terraform", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			p := testenv.NewProject(t, tool, map[string]string{"main.tf": config, legacyStateName: old})
			result := p.Surgeon("upgrade", "--yes")
			expect(t, result, 0, "from schema version 1 to 2", "Dropped retired, which", "keepers is empty")
			if strings.Contains(result.String(), "hush-hush") {
				t.Errorf("a value was printed:\n%s", result)
			}
			requireStored(t, p, map[string]string{
				"random_string.counted[0] result": `"aaaaaaaa"`, "random_string.counted[0] numeric": "true",
				"random_string.fixed result": `"bbbbbbbb"`, "random_string.fixed keepers": "{}",
				"random_string.was result": `"cccccccc"`, "random_string.broken result": `"dddddddd"`,
			})
			requireUpgradedPlan(t, p, "delete random_string.broken", "move random_string.is", "replace random_string.broken")
			if !strings.Contains(p.Read(legacyStateName), "eeeeeeee") {
				t.Error("the deposed object is lost")
			}
		})
	}
}

// Trap 20: the keys of this fixture are redacted, and the provider's migration parses them.
func TestUpgradeStopsAtAMigrationThatFails(t *testing.T) {
	t.Parallel()
	p, old := legacyProject(t, "terraform", "tls-011/modern"), legacyState(t, "tls-011")
	p.Write(legacyStateName, old)
	expect(t, p.Surgeon("upgrade", "--yes"), 1, "cannot be planned", "tls_private_key")
	if p.Read(legacyStateName) != old {
		t.Error("a refused upgrade wrote")
	}
}

// withOlderAWSObjects adds records such as Terraform 0.6 left. They have no block and no real object,
// so they plan nothing, and no refresh can supply what the upgrade has to keep.
func withOlderAWSObjects(t *testing.T, state string) string {
	t.Helper()
	var document map[string]any
	if err := json.Unmarshal([]byte(state), &document); err != nil {
		t.Fatal(err)
	}
	resources := document["modules"].([]any)[0].(map[string]any)["resources"].(map[string]any)
	for key, object := range map[string]string{
		"aws_vpc.older": `"attributes":{"id":"vpc-00000001","cidr_block":"10.9.0.0/16","enable_classiclink":"false"}`,
		"aws_elb.older": `"attributes":{"id":"older","name":"older","health_check.#":"1","health_check.3484319807.target":"HTTP:80/"}`,
		"aws_instance.older": `"meta":{"schema_version":"1"},
			"attributes":{"id":"i-00000001","root_block_device.#":"1","root_block_device.1023169747.volume_size":"8"}`,
		"aws_cloudwatch_event_rule.older": `"attributes":{"id":"older","name":"older","is_enabled":"true"}`,
	} {
		resources[key] = json.RawMessage(`{"provider":"provider.aws","primary":{` + object + `}}`)
	}
	text, err := json.Marshal(document)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

var olderAWSValues = map[string]string{
	"aws_vpc.older assign_generated_ipv6_cidr_block":      "false",      // 18: only the flat form's migration adds it
	"aws_elb.older health_check[0].target":                `"HTTP:80/"`, // 19, at the current schema version
	"aws_instance.older root_block_device[0].volume_size": "8",          // 19, at an older one
	"aws_cloudwatch_event_rule.older state":               `"ENABLED"`,  // 20: made from is_enabled
	"aws_vpc.older enable_classiclink":                    "",           // 21
}

func TestUpgradeWithoutAPlanSaysSo(t *testing.T) {
	t.Parallel()
	old := version3("random_pet.a", `"id":"a","length":"1","separator":"-"`)
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": `resource "random_pet" "a" {}`, legacyStateName: old})
	// The plan replaces the object, and no way of asking for a plan gets past that.
	for _, flags := range [][]string{{"--verify=no-worse"}, {"--out", "new.tfstate"}, {"--state", legacyStateName, "--verify=no-worse"}} {
		expect(t, p.Surgeon(append([]string{"upgrade", "--yes"}, flags...)...), 2, "differs from its configuration", "tfsurgeon taint", "more may be replaced")
	}
	if p.Read(legacyStateName) != old {
		t.Fatal("a refused upgrade wrote")
	}
	result := p.Surgeon("upgrade", "--yes", "--verify=off", "--terraform", "none")
	expect(t, result, 0, "Not verified", "may replace or destroy")
	if strings.Contains(result.String(), "Planning") {
		t.Errorf("it planned:\n%s", result)
	}
}

func TestScriptedUpgradeReplacesNothing(t *testing.T) {
	t.Parallel()
	old := version3("random_pet.a", `"id":"a","length":"1","separator":"-"`)
	p := testenv.NewProject(t, "terraform", map[string]string{
		"main.tf": `resource "random_pet" "a" {}`, legacyStateName: old, "up.hcl": migrationFile("state", "", "upgrade"),
	})
	expect(t, p.Surgeon("run", "up.hcl", "--yes", "--verify=no-worse"), 2, "random_pet.a")
	if p.Read(legacyStateName) != old {
		t.Error("a refused upgrade wrote")
	}
}
