package e2e

import (
	"strings"
	"testing"
)

func TestDoctorFindsWhatCannotBeDecoded(t *testing.T) {
	t.Parallel()
	withEachTool(t, func(t *testing.T, tool string) {
		p := appliedProject(t, tool, map[string]string{"main.tf": passwordConfig + "\n" + `resource "terraform_data" "a" { input = { k = ["v"] } }`})
		expect(t, p.Surgeon("doctor"), 0, "No problems found")
		healthy := indentedState(p)
		damaged := []struct{ code, state string }{
			{"wrong-kind", stateWithRecords(recordOf(builtinSource, "terraform_data", "a", `"schema_version":0,"attributes":{"id":"a","input":"a"}`))},
			{"schema-too-new", stateWithRecords(recordOf(builtinSource, "terraform_data", "a", `"schema_version":5,"attributes":{"id":"a"}`))},
			{"unknown-type", stateWithRecords(recordOf(builtinSource, "terraform_nope", "a", `"schema_version":0,"attributes":{"id":"a"}`))},
			{"bad-private", strings.Replace(healthy, `"schema_version": 3,`, `"schema_version": 3, "private": "bm90anNvbg==",`, 1)},
		}
		// All of these come first, since explain may cache the schemas.
		for _, d := range damaged {
			p.Write("terraform.tfstate", d.state)
			expect(t, p.Surgeon("doctor"), 2, "error "+d.code)
		}
		for _, d := range damaged {
			p.Write("terraform.tfstate", d.state)
			expect(t, p.Surgeon("explain"), 1, "tfsurgeon doctor")
		}
		expect(t, p.Surgeon("repair", "--choose", "bad-private=drop", "--yes"), 0, "Verified:")
	})
}
