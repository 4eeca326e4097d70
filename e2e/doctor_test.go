package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/crosscheck"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
)

func TestDoctorFindsAnUnfinishedTransaction(t *testing.T) {
	t.Parallel()
	home, state := t.TempDir(), testenv.Fixture(t, "damaged/clean.tfstate")
	run := func(state string) testenv.Result {
		cmd := surgeonCommand(t, "doctor", "--state", state)
		cmd.Env = append(cmd.Env, "TFSURGEON_HOME="+home)
		return testenv.Capture(t, cmd)
	}
	record := &journal.Record{Command: "rm a.b", States: []journal.State{{Location: state, Before: journal.NewCopy([]byte("{}"))}}}
	if err := journal.Open(home).Start(t.Context(), record); err != nil {
		t.Fatal(err)
	}
	expect(t, run(state), 0) // it is still running
	record.Release()
	expect(t, run(state), 2, string(crosscheck.Unfinished), record.ID)
	expect(t, run(testenv.Fixture(t, "damaged/crlf.tfstate")), 0)
}

// What doctor says of a root module's state is what Terraform then does with it.
func TestDoctorAgreesWithTerraform(t *testing.T) {
	t.Parallel()
	const block = `resource "random_pet" "a" {}`
	p := testenv.NewProject(t, "terraform", map[string]string{"main.tf": block})
	p.Init()
	p.MustRun("apply", "-auto-approve")
	healthy := p.Read("terraform.tfstate")
	damage := func(old, replacement string) {
		p.Write("terraform.tfstate", strings.Replace(healthy, old, replacement, 1))
	}
	expect(t, p.Surgeon("doctor", "--schemas", "--terraform", filepath.Join(p.Dir, "absent")), 2, "warning not-checked")
	expect(t, p.Surgeon("doctor"), 0, "No problems found")

	damage(`"length"`, `"colour": "red", "length"`)
	expect(t, p.Run("show", "-json"), 1, "colour")
	expect(t, p.Surgeon("doctor", "--schemas"), 2, "warning unknown-attribute", "colour", "unknown-attribute@random_pet.a=prune")
	p.Surgeon("repair", "--yes")
	expect(t, p.Surgeon("doctor"), 2, "warning unknown-attribute")
	p.MustSurgeon("repair", "--yes", "--choose", "unknown-attribute@random_pet.a=prune")
	p.MustRun("show", "-json")

	damage(`"schema_version": 0`, `"schema_version": 7`)
	expect(t, p.Run("plan"), 1, "newer provider version")
	expect(t, p.Surgeon("doctor"), 2, "error schema-too-new", "is 7 and the installed provider's is 0")
	p.MustSurgeon("repair", "--yes", "--choose", "schema-too-new=lower")
	p.MustRun("plan", "-detailed-exitcode")

	damage(`"identity_schema_version": 0`, `"identity_schema_version": 2, "identity": {"id": "x"}`)
	expect(t, p.Run("plan"), 1, "newer provider version")
	expect(t, p.Surgeon("doctor"), 2, "error schema-too-new", "identity schema version is 2")
	p.MustSurgeon("repair", "--yes", "--choose", "schema-too-new=lower")
	p.MustRun("plan", "-detailed-exitcode")

	damage(`"resources": [`, `"resources": [{"mode": "data", "type": "tls_public_key", "name": "k",
		"provider": "provider[\"registry.terraform.io/hashicorp/tls\"]", "instances": [{"attributes": {}}]},`)
	expect(t, p.Run("plan"), 1, "Missing required provider")
	expect(t, p.Surgeon("doctor", "--schemas"), 2, "warning not-checked", "replace-provider registry.terraform.io/hashicorp/tls")

	damage(`"random_pet"`, `"random_rock"`)
	expect(t, p.Run("plan"), 1, "random_rock")
	expect(t, p.Surgeon("doctor"), 2, "error unknown-type")

	damage(`random\"]`, `random\"].old`)
	p.Write("main.tf", "")
	expect(t, p.Run("plan"), 1, "Provider configuration not present")
	expect(t, p.Surgeon("doctor"), 2, "error provider-gone", "replace-provider")
	p.Write("main.tf", block)
	expect(t, p.Surgeon("doctor"), 2, "warning provider-gone")
	p.MustSurgeon("repair", "--yes")
	expect(t, p.Surgeon("doctor"), 0)
	p.Write("main.tf", "")
	p.MustRun("plan")
}
