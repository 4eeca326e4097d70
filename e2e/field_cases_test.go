package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

const fieldFile = "terraform.tfstate"

// fieldState is a state whose resources have one instance each, unless they are given as JSON.
func fieldState(serial int, lineage string, resources ...string) string {
	resources = slices.Clone(resources)
	for i, name := range resources {
		if !strings.HasPrefix(name, "{") {
			resources[i] = fieldResource(name, fieldInstance("id-"+name, ""))
		}
	}
	return fmt.Sprintf(`{"version":4,"terraform_version":"1.5.7","serial":%d,"lineage":%q,"outputs":{},"resources":[%s]}`, serial, lineage, strings.Join(resources, ","))
}

func fieldResource(name string, instances ...string) string {
	return fmt.Sprintf(`{"mode":"managed","type":"terraform_data","name":%q,"provider":"provider[\"terraform.io/builtin/terraform\"]","instances":[%s]}`,
		name, strings.Join(instances, ","))
}

// fieldInstance begins with fields, which end in a comma.
func fieldInstance(id, fields string) string {
	return fmt.Sprintf(`{%s"schema_version":0,"attributes":{"id":%q,"input":null,"output":null,"triggers_replace":null}}`, fields, id)
}

// fieldProject holds a state and no configuration, so nothing is planned until a test writes one.
func fieldProject(t *testing.T, state string) *testenv.Project {
	t.Helper()
	return testenv.NewProject(t, "terraform", map[string]string{fieldFile: state})
}

func fieldHolds(t *testing.T, got, want string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("the stored state (-want +got):\n%s", diff)
	}
}

func TestAKeyWhoseQuotesTheShellStripped(t *testing.T) {
	t.Parallel()
	keyed := func(serial int, keys ...string) string {
		for i, key := range keys {
			keys[i] = fieldInstance(key, fmt.Sprintf(`"index_key":%q,`, key))
		}
		return fieldState(serial, "l", fieldResource("a", keys...))
	}
	p := fieldProject(t, keyed(1, "it's", "its", "vm"))
	expect(t, p.Surgeon("rm", "terraform_data.a[its]", "--yes"), 1, `terraform_data.a["it's"]`, `terraform_data.a["its"]`)
	expect(t, p.Surgeon("rm", "terraform_data.a[vm]", "--yes"), 0, `terraform_data.a["vm"]`)
	fieldHolds(t, p.Read(fieldFile), keyed(2, "it's", "its"))
}

func TestOnePatternPushesKeysDownIntoAModule(t *testing.T) {
	t.Parallel()
	stored := fieldState(1, "l", fieldResource("old", fieldInstance("1", `"index_key":"a",`), fieldInstance("2", `"index_key":"b",`)))
	p := fieldProject(t, stored)
	p.Write("main.tf", "module \"m\" {\n source = \"./m\"\n for_each = toset([\"a\", \"b\"])\n}")
	p.Write("m/main.tf", `resource "terraform_data" "new" {}`)
	p.Init()
	move := []string{"mv", `terraform_data.old["*"]`, `module.m["$1"].terraform_data.new`, "--yes"}

	p.MustSurgeon(append(move, "--emit", "--verify=off")...)
	fieldHolds(t, p.Read(fieldFile), stored)
	expect(t, p.Run("plan", "-no-color"), 0, "0 to add, 0 to change, 0 to destroy",
		`terraform_data.old["a"] has moved to module.m["a"].terraform_data.new`, `terraform_data.old["b"] has moved to module.m["b"].terraform_data.new`)

	p.Write("moved.tf", "")
	expect(t, p.Surgeon(append(move, "--verify=clean")...), 0, "Verified")
	expect(t, p.Surgeon("show", `module.m["b"].terraform_data.new`, "id"), 0, `"2"`)
}

func TestAStatePulledInPowerShellIsPushedBack(t *testing.T) {
	t.Parallel()
	edited := fieldState(2, "l", "a", "café")
	saved, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(edited)
	if err != nil {
		t.Fatal(err)
	}
	p := fieldProject(t, fieldState(1, "l", "a"))
	p.Write("pulled.json", saved)
	expect(t, p.Surgeon("push", "pulled.json", "--yes"), 0, "UTF-16LE")
	fieldHolds(t, p.Read(fieldFile), edited)
}

func TestOnlyTheChosenResourcesAreRebound(t *testing.T) {
	t.Parallel()
	const original = `provider["registry.terraform.io/hashicorp/t"]`
	bound := func(serial int, first string) string {
		const resource = `{"module":"module.m","mode":"managed","type":"t_t","name":%q,"provider":%q,"instances":[{"schema_version":0,"attributes":{"id":%[1]q}}]}`
		return fieldState(serial, "l", fmt.Sprintf(resource, "a", first), fmt.Sprintf(resource, "ab", original))
	}
	for to, want := range map[string]string{
		"acme/t":     `provider["registry.terraform.io/acme/t"]`,
		"t.west":     original + ".west",
		"module.m.t": "module.m." + original,
	} {
		p := fieldProject(t, bound(1, original))
		p.MustSurgeon("replace-provider", "hashicorp/t", to, "module.m.t_t.a", "--yes")
		fieldHolds(t, p.Read(fieldFile), bound(2, want))
	}
}

func TestAnUnsupportedAttributeDoesNotStopReading(t *testing.T) {
	t.Parallel()
	p := fieldProject(t, strings.Replace(fieldState(1, "l", "a"), `"input"`, `"colour":"red","input"`, 1))
	p.Write("main.tf", `resource "terraform_data" "a" {}`)
	expect(t, p.Run("show", "-json"), 1, "colour")
	p.Env = append(p.Env, "TFSURGEON_TERRAFORM="+filepath.Join(p.Dir, "absent"))
	expect(t, p.Surgeon("list"), 0, "terraform_data.a")
	expect(t, p.Surgeon("show", "terraform_data.a"), 0, "colour", "red")
}

func TestASchemaVersionIsLoweredOnlyOnRequestAndIfItPlans(t *testing.T) {
	t.Parallel()
	ahead := strings.Replace(fieldState(1, "l", "a"), `"schema_version":0`, `"schema_version":7`, 1)
	p := fieldProject(t, ahead)
	p.Write("main.tf", `resource "terraform_data" "a" { triggers_replace = 1 }`)
	expect(t, p.Surgeon("doctor", "--schemas"), 2, "is 7", "is 0", "restore", "import")
	expect(t, p.Surgeon("repair", "--yes"), 2, "schema-too-new")
	lower := []string{"repair", "--yes", "--choose", "schema-too-new=lower"}
	expect(t, p.Surgeon(lower...), 2, "replace")
	fieldHolds(t, p.Read(fieldFile), ahead)

	p.Write("main.tf", `resource "terraform_data" "a" {}`)
	expect(t, p.Surgeon(lower...), 0, "Verified")
	fieldHolds(t, p.Read(fieldFile), fieldState(2, "l", "a"))
}

func TestOnlyAnAllNullIdentityIsDropped(t *testing.T) {
	t.Parallel()
	const (
		allNull    = `"identity":{"account":null,"name":null},`
		partlyNull = `"identity_schema_version":1,"identity":{"account":null,"name":"n"},`
	)
	state := func(serial int, first, secondName string) string {
		return fieldState(serial, "l", fieldResource("a", fieldInstance("1", first)), fieldResource(secondName, fieldInstance("2", partlyNull)))
	}
	p := fieldProject(t, state(1, allNull, "b"))
	for _, edit := range []string{
		"mv terraform_data.b terraform_data.c", "taint terraform_data.*", "untaint terraform_data.*",
		"set terraform_data.c id 3", "set terraform_data.c id 2",
	} {
		p.MustSurgeon(append(strings.Fields(edit), "--yes")...)
	}
	fieldHolds(t, p.Read(fieldFile), state(6, allNull, "c"))

	expect(t, p.Surgeon("doctor"), 2, "null-identity", "terraform_data.a")
	expect(t, p.Surgeon("repair", "--yes"), 0, "null-identity")
	fieldHolds(t, p.Read(fieldFile), state(7, "", "c"))
}

func TestCheckResultsOfANewerKindAreKeptUntilCleared(t *testing.T) {
	t.Parallel()
	const results = `"check_results":[{"object_kind":"var","config_addr":"var.v","status":"pass","objects":[{"object_addr":"var.v","status":"pass"}]},` +
		`{"object_kind":"future","config_addr":"future.f","status":"pass","objects":null}],`
	state := func(serial int, name string) string {
		return strings.Replace(fieldState(serial, "l", fieldResource(name, fieldInstance("1", ""))), `"resources"`, results+`"resources"`, 1)
	}
	p := fieldProject(t, state(1, "a"))
	p.MustSurgeon("mv", "terraform_data.a", "terraform_data.b", "--yes")
	expect(t, p.Surgeon("doctor", "--verbose"), 0, "newer-check-results", "=clear")
	p.MustSurgeon("repair", "--yes")
	fieldHolds(t, p.Read(fieldFile), state(2, "b"))

	p.MustSurgeon("repair", "--yes", "--choose", "newer-check-results=clear")
	if cleared := p.Read(fieldFile); strings.Contains(cleared, "object_kind") || !strings.Contains(cleared, fieldResource("b", fieldInstance("1", ""))) {
		t.Errorf("want the results gone and the object kept: %s", cleared)
	}
}

func TestAForkIsMergedAboveTheHigherSerial(t *testing.T) {
	t.Parallel()
	for _, serials := range [][2]int{{7, 1}, {1, 7}} {
		p := fieldProject(t, fieldState(serials[0], "l", "both", "stored"))
		p.Write("errored.tfstate", fieldState(serials[1], "l", "both", "errored"))
		expect(t, p.Surgeon("diff", fieldFile, "errored.tfstate"), 2, "+ terraform_data.errored", "- terraform_data.stored")
		expect(t, p.Surgeon("merge", "errored.tfstate", "--yes"), 0, "+ terraform_data.errored")
		fieldHolds(t, p.Read(fieldFile), fieldState(8, "l", "both", "errored", "stored"))
	}
}

func TestAnotherLineageIsPushedOnlyOnRequestAndAfterABackup(t *testing.T) {
	t.Parallel()
	stored := fieldState(4, "production", "a")
	p := fieldProject(t, stored)
	p.Write("staging.json", fieldState(90, "staging", "b"))
	push := []string{"push", "staging.json", "--yes", "--replace-serial=4", "--discard=terraform_data.a"}
	expect(t, p.Surgeon(push...), 1, "--ignore-lineage")
	fieldHolds(t, p.Read(fieldFile), stored)

	var written struct{ Transaction string }
	fieldDecode(t, p.MustSurgeon(append(push, "--ignore-lineage", "--json")...), &written)
	fieldHolds(t, p.Read(fieldFile), fieldState(5, "production", "b"))
	var record struct{ States []struct{ Backup string } }
	fieldDecode(t, p.MustSurgeon("history", written.Transaction, "--json"), &record)
	fieldHolds(t, fileText(t, record.States[0].Backup), stored)
}

func fieldDecode[T any](t *testing.T, result testenv.Result, into *T) {
	t.Helper()
	if err := json.Unmarshal([]byte(result.Stdout), into); err != nil {
		t.Fatalf("%v: %s", err, result)
	}
}

func TestACancelledJobsLockIsShownAndOnlyThatOneReleased(t *testing.T) {
	s := newHTTPSite(t)
	const age = 2 * time.Hour
	info := func(id string) []byte {
		return fmt.Appendf(nil, `{"ID":%q,"Operation":"OperationTypeApply","Who":"ci@runner","Created":%q}`, id, time.Now().Add(-age).Format(time.RFC3339))
	}
	s.SetLockInfo("/s", info("cancelled"))
	expect(t, s.run("lock"), 3, "cancelled", "ci@runner", " 2h")
	var shown struct {
		Locks []struct {
			ID, Who string
			Seconds float64 `json:"age_seconds"`
		}
	}
	fieldDecode(t, s.run("lock", "--json"), &shown)
	if len(shown.Locks) != 1 || shown.Locks[0].ID != "cancelled" || shown.Locks[0].Who != "ci@runner" || shown.Locks[0].Seconds < age.Seconds() {
		t.Errorf("the lock is shown as %+v", shown)
	}

	// Another job takes over after unlock has shown the lock.
	s.Inject(testenv.HTTPFault{Method: "LOCK", Skip: 1, Before: func() { s.SetLockInfo("/s", info("next")) }})
	expect(t, s.run("unlock", "cancelled", "--yes"), 3, "nothing was released")
	expect(t, s.run("unlock", "next", "--yes"), 0, "Released")
	s.holds(1)
}

func TestAMoveBetweenRemoteStatesNeverLosesTheModule(t *testing.T) {
	s := newHTTPSite(t)
	module := strings.Replace(fieldResource("a", fieldInstance("1", "")), "{", `{"module":"module.m",`, 1)
	source, destination := fieldState(1, "from", "stays", module), fieldState(1, "to", "there")
	s.SetState("/s", []byte(source))
	s.SetState("/to", []byte(destination))
	move := []string{"mv", "module.m", "module.m", "--to", s.StateURL("/to"), "--yes"}
	hold := func(wantSource, wantDestination string) {
		t.Helper()
		fieldHolds(t, string(s.State("/s"))+"\n"+string(s.State("/to")), wantSource+"\n"+wantDestination)
	}

	for _, path := range []string{"/s", "/to"} {
		s.SetLockInfo(path, []byte(`{"ID":"theirs"}`))
		expect(t, s.run(move...), 3, "is locked")
		s.SetLockInfo(path, nil)
		hold(source, destination)
	}

	// The destination accepts the write and stores nothing, which only reading it back can show.
	s.Inject(testenv.HTTPFault{Method: "POST", Status: 200})
	expect(t, s.run(move...), 1, "does not hold what was just written")
	hold(source, destination)

	// The process dies between the two writes, and another machine finishes.
	cmd, process := s.command(append(move, "--state", s.url)...), make(chan *os.Process, 1)
	s.Inject(testenv.HTTPFault{Method: "POST", Skip: 1, Hang: true, Before: func() { _ = (<-process).Kill() }})
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	process <- cmd.Process
	_ = cmd.Wait()
	arrived := fieldState(2, "to", "there", module)
	hold(source, arrived)
	for _, path := range []string{"/s", "/to"} {
		if s.LockInfo(path) == nil {
			t.Errorf("%s was not locked between the writes", path)
		}
		s.SetLockInfo(path, nil)
	}
	s.env = append(s.env, "TFSURGEON_HOME="+t.TempDir())
	expect(t, s.run(move...), 0, "Written")
	hold(fieldState(2, "from", "stays"), arrived)
}

func TestAllowingOutputChangesAllowsNoResourceChange(t *testing.T) {
	t.Parallel()
	stored := strings.Replace(fieldState(1, "l", "a"), `"outputs":{}`, `"outputs":{"old":{"value":1,"type":"number"}}`, 1)
	p := fieldProject(t, stored)
	p.Write("move.hcl", "migration \"state\" \"m\" {\n allow_output_changes = true\n actions = [\"mv terraform_data.a terraform_data.b\"]\n}")
	const renamed = "\noutput \"new\" { value = 1 }"
	p.Write("main.tf", `resource "terraform_data" "b" { input = "other" }`+renamed)
	expect(t, p.Surgeon("run", "move.hcl", "--yes"), 2, "must have no changes, and has 1")
	fieldHolds(t, p.Read(fieldFile), stored)

	p.Write("main.tf", `resource "terraform_data" "b" {}`+renamed)
	expect(t, p.Surgeon("run", "move.hcl", "--yes"), 0, "Verified", "output.old", "output.new")
}

func TestASkeletonThatWouldBeReplacedIsNotCommitted(t *testing.T) {
	t.Parallel()
	p, _, id := appliedFixtureCluster(t)
	emptied := fieldState(1, "l")
	p.Write(fieldFile, emptied)
	p.Write("main.tf", strings.Replace(p.Read("main.tf"), `= "main"`, `= "other"`, 1))
	expect(t, p.Surgeon("adopt", "fixture_cluster.main", id, "--mode=skeleton", "--yes"), 2, "replace", `name = "main"`)
	fieldHolds(t, p.Read(fieldFile), emptied)
}

func TestObjectsAppendedAtTheWrongAddressesAreCaughtAndPaired(t *testing.T) {
	t.Parallel()
	stored := fieldState(1, "l", "first")
	p := fieldProject(t, stored)
	p.Write("main.tf", "resource \"terraform_data\" \"first\" {}\nresource \"terraform_data\" \"configured\" { triggers_replace = \"web\" }")
	imported := strings.Replace(fieldResource("imported", fieldInstance("1", "")), `"triggers_replace":null`, `"triggers_replace":{"value":"web","type":"string"}`, 1)
	p.Write("appended.json", fieldState(2, "l", "first", imported))
	expect(t, p.Surgeon("push", "appended.json", "--yes"), 2, "destroy", "terraform_data.imported")
	fieldHolds(t, p.Read(fieldFile), stored)

	p.MustSurgeon("push", "appended.json", "--yes", "--verify=off")
	expect(t, p.Surgeon("mv", "--infer", "--yes", "--verify=clean"), 0, "terraform_data.imported -> terraform_data.configured", "Verified")
}

func TestABadEncryptionSettingNeverEmptiesTheState(t *testing.T) {
	t.Parallel()
	config := func(state string) string {
		return fmt.Sprintf(`terraform {
  encryption {
    key_provider "pbkdf2" "k" {
      passphrase    = "only for this test only"
      iterations    = 200000
      hash_function = "sha256"
    }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    method "unencrypted" "u" {}
    state {
      %s
    }
  }
}
resource "terraform_data" "a" {}`, state)
	}
	p := testenv.NewProject(t, "tofu", map[string]string{"main.tf": config("method = method.aes_gcm.m"), "plain.json": fieldState(9, "l", "a")})
	p.MustRun("apply", "-auto-approve")
	stored := p.Read(fieldFile)

	p.Write("main.tf", config("enforced = true\nmethod = method.unencrypted.u\nfallback { method = method.aes_gcm.m }"))
	expect(t, p.Surgeon("bump", "--yes", "--verify=off"), 1, "encrypted")
	expect(t, p.Surgeon("push", "plain.json", "--yes", "--ignore-lineage", "--replace-serial=1", "--state", fieldFile), 1, "encrypted")
	expect(t, p.Surgeon("migrate", "plain.json", fieldFile, "--yes", "--overwrite"), 1, "encrypted")
	fieldHolds(t, p.Read(fieldFile), stored)
}
