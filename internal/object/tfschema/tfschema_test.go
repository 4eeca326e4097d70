package tfschema_test

import (
	"encoding/json"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/object/tfschema"
)

func schema(t *testing.T) *tfjson.Schema {
	t.Helper()
	var s tfjson.Schema
	if err := json.Unmarshal([]byte(`{"block": {
		"attributes": {
			"tags": {"type": ["map", "string"]},
			"users": {"nested_type": {"nesting_mode": "map", "attributes": {"key": {"type": "string", "sensitive": true}}}},
			"extras": {"nested_type": {"nesting_mode": "list", "attributes": {"any": {"type": "dynamic"}}}}
		},
		"block_types": {
			"rule": {"nesting_mode": "set", "block": {"attributes": {"port": {"type": "number"}}}},
			"empty": {"nesting_mode": "single"},
			"loose": {"nesting_mode": "map", "block": {"attributes": {"any": {"type": "dynamic"}}}}
		}}}`), &s); err != nil {
		t.Fatal(err)
	}
	return &s
}

func TestType(t *testing.T) {
	want := cty.Object(map[string]cty.Type{
		"tags":   cty.Map(cty.String),
		"users":  cty.Map(cty.Object(map[string]cty.Type{"key": cty.String})),
		"extras": cty.List(cty.Object(map[string]cty.Type{"any": cty.DynamicPseudoType})),
		"rule":   cty.Set(cty.Object(map[string]cty.Type{"port": cty.Number})),
		"empty":  cty.EmptyObject,
		"loose":  cty.DynamicPseudoType,
	})
	if got := tfschema.Type(schema(t).Block); !got.Equals(want) {
		t.Errorf("got %#v", got)
	}
	if got := tfschema.Type(nil); !got.Equals(cty.EmptyObject) {
		t.Errorf("no block gives %#v", got)
	}
}

func TestCursorTellsKeysFromFields(t *testing.T) {
	users, _ := tfschema.Top(schema(t)).Into("users")
	user, field := users.Into("key")
	if !users.AtKey() || field.Exists() {
		t.Errorf("a map key was taken for the field %+v", field)
	}
	if _, field = user.Into("key"); field.Attribute == nil || !field.Attribute.Sensitive {
		t.Errorf("users.key.key is %+v", field)
	}
	if _, field = tfschema.Top(nil).Into("tags"); field.Exists() {
		t.Errorf("no schema gives %+v", field)
	}
}
