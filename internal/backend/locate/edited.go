package locate

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsurgeon/tfsurgeon/internal/backend"
)

// constants returns the arguments of a block that need no variable.
func constants(body hcl.Body) map[string]cty.Value {
	attributes, _ := body.JustAttributes() // Nested blocks are complained of, and skipped.
	values := map[string]cty.Value{}
	for name, attribute := range attributes {
		if value, diags := attribute.Expr.Value(&hcl.EvalContext{}); !diags.HasErrors() && value.IsWhollyKnown() && !value.IsNull() {
			values[name] = value
		}
	}
	return values
}

// editedKeys names the arguments of a remote block that init recorded otherwise, unless
// the block is provably as init saw it, so that -backend-config made the difference.
func editedKeys(b *block, rec *record) (keys []string) {
	written := settings{}
	for name, value := range b.constants {
		written[name], _ = ctyjson.SimpleJSONValue{Value: value}.MarshalJSON() // A constant always marshals.
	}
	inBlock, inRecord := backend.NewSettings(written), backend.NewSettings(rec.Config)
	for _, key := range slices.Sorted(maps.Keys(inBlock.Values())) {
		if !slices.Equal(sortedList(inBlock, key), sortedList(inRecord, key)) {
			keys = append(keys, key)
		}
	}
	whole := cty.TupleVal([]cty.Value{cty.StringVal(rec.Type), shapedLike(b.constants, rec.Config)})
	if strconv.Itoa(whole.Hash()) == rec.Hash.String() {
		return nil
	}
	return keys
}

func sortedList(s *backend.Settings, key string) []string {
	return slices.Sorted(slices.Values(s.List(key)))
}

// shapedLike stands in for the backend's schema, which only Terraform has: the record
// lists every argument, and the type of each that is set.
func shapedLike(values map[string]cty.Value, recorded settings) cty.Value {
	shaped := map[string]cty.Value{}
	for name, raw := range recorded {
		value, given := values[name]
		var nested settings
		switch recordedType, _ := ctyjson.ImpliedType(raw); {
		case !given && string(raw) == "[]":
			value = cty.ListValEmpty(cty.String)
		case !given || value.IsNull():
			value = cty.NullVal(cty.String)
		case value.Type().IsObjectType() && json.Unmarshal(raw, &nested) == nil:
			value = shapedLike(value.AsValueMap(), nested)
		case recordedType.IsPrimitiveType():
			if converted, err := convert.Convert(value, recordedType); err == nil {
				value = converted
			}
		}
		shaped[name] = value
	}
	return cty.ObjectVal(shaped)
}
