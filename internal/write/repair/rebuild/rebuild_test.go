package rebuild

import (
	"encoding/json"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func setting(t *testing.T) Setting {
	t.Helper()
	schema := &tfjson.Schema{}
	err := json.Unmarshal([]byte(`{"block": {"attributes": {"id": {"type": "string"}, "manifest": {"type": "dynamic"}},
		"block_types": {"user": {"nesting_mode": "set", "block": {"attributes": {"key": {"type": "string"}}}}}}}`), schema)
	if err != nil {
		t.Fatal(err)
	}
	return Setting{
		Lineage: "known",
		Config:  func() (*tfconfig.Config, error) { return tfconfig.Load(t.TempDir(), false) },
		Schema:  func(statefile.Mode, string, string) (*tfjson.Schema, error) { return schema, nil },
	}
}

func TestAPlanGivesOnlyWhatWasStored(t *testing.T) {
	const plan = `{"format_version": "1.2", "terraform_version": "1.15.5",
		"planned_values": {"root_module": {"resources": [{"address": "a_b.planned", "values": {}}]}},
		"resource_changes": [{"address": "a_b.imported", "change": {"actions": ["no-op"], "importing": {"id": "i"}}}],
		"resource_drift": [{"address": "a_b.vanished", "change": {"actions": ["delete"]}}],
		"output_changes": {"new": {"before": null}, "deleted": {"before": ["x"], "before_sensitive": true}},
		"prior_state": {"values": {"outputs": {"new": {"value": 1, "type": "number"}}, "root_module": {"resources": [
			{"address": "a_b.imported", "provider_name": "example.com/a/a", "values": {"id": "i"}},
			{"address": "a_b.kept[0]", "provider_name": "example.com/a/a", "schema_version": 2,
			 "identity_schema_version": 1, "identity": {"n": 12345678901234567890123},
			 "values": {"id": "k", "manifest": {"value": 1, "type": "x"}, "user": [{"key": "1"}, {"key": "2"}]},
			 "sensitive_values": {"user": [{"key": true}, {"key": true}]}}]}}}}`
	result, err := State(t.Context(), []byte(plan), setting(t))
	if err != nil {
		t.Fatal(err)
	}
	const want = `{"version": 4, "terraform_version": "1.15.5", "serial": 0, "lineage": "known", "check_results": null,
		"outputs": {"deleted": {"value": ["x"], "type": ["tuple", ["string"]], "sensitive": true}},
		"resources": [{"mode": "managed", "type": "a_b", "name": "kept", "provider": "provider[\"example.com/a/a\"]", "instances": [{
			"index_key": 0, "schema_version": 2, "identity_schema_version": 1, "identity": {"n": 12345678901234567890123},
			"attributes": {"id": "k", "user": [{"key": "1"}, {"key": "2"}],
				"manifest": {"value": {"value": 1, "type": "x"}, "type": ["object", {"type": "string", "value": "number"}]}},
			"sensitive_attributes": [[{"type": "get_attr", "value": "user"}]]}]}]}`
	if !jsonspan.Equal(jsonspan.Value(strings.TrimSpace(string(result.State.Text()))), jsonspan.Value(want)) {
		t.Errorf("got %s", result.State.Text())
	}
	notes := strings.Join(result.Notes, "\n")
	for _, text := range []string{"private data", "did not find a_b.vanished", "provider configuration of a_b.kept", "type of a_b.kept[0].manifest"} {
		if !strings.Contains(notes, text) {
			t.Errorf("want %q in:\n%s", text, notes)
		}
	}
}

func TestWhatCannotBeRebuiltIsRefused(t *testing.T) {
	const object = `{"address": "a_b.c", "provider_name": "example.com/a/a", "values": {}}`
	showing := func(resources string) string {
		return `{"format_version": "1.0", "values": {"root_module": {"resources": [` + resources + `]}}}`
	}
	for input, want := range map[string]string{
		`{"format_version": "1.0"}`:                                         "no objects",
		`{"format_version": "1.2", "planned_values": {}}`:                   "no objects",
		`{"format_version": "2.0", "values": {}}`:                           "format_version",
		`{"format_version": "1.0", "values": []}`:                           "is not what",
		"PK\x03\x04tfplan":                                                  "not a whole saved plan",
		showing("null"):                                                     "null",
		showing(object + "," + object):                                      "twice",
		showing(`{"address": "a_b.c", "provider_name": "a", "values": {}}`): "before Terraform 0.13",
		showing(`{"address": "a_b.c", "provider_name": "example.com/a/a"}`): "no values",
	} {
		_, err := State(t.Context(), []byte(input), setting(t))
		if !CanRead([]byte(input)) || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", input, err, want)
		}
	}
}
