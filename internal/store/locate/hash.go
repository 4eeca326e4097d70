package locate

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// isHashOf reports whether init saw a block with these arguments. Terraform hashes them in the types of the backend's
// schema, which only it has. The record stands in for that: it lists every argument, and shows the type of each that
// is set, but JSON cannot tell a map from an object or a set from a list. So each reading is tried.
func (r *record) isHashOf(values map[string]cty.Value) bool {
	return slices.ContainsFunc(objectReadings(values, r.Config), func(reading cty.Value) bool {
		whole := cty.TupleVal([]cty.Value{cty.StringVal(r.Type), reading})
		return strconv.Itoa(whole.Hash()) == r.Hash.String()
	})
}

func objectReadings(values map[string]cty.Value, recorded settings) (objects []cty.Value) {
	partial := []map[string]cty.Value{{}}
	for name, raw := range recorded {
		options := readings(values[name], raw)
		for _, attributes := range partial {
			attributes[name] = options[0]
			for _, option := range options[1:] {
				other := maps.Clone(attributes)
				other[name] = option
				partial = append(partial, other)
			}
		}
	}
	for _, attributes := range partial {
		objects = append(objects, cty.ObjectVal(attributes))
	}
	return objects
}

// readings returns at least one. The value is cty.NilVal for an argument that the block lacks.
func readings(value cty.Value, recorded json.RawMessage) []cty.Value {
	var blocks []settings
	isBlockList := json.Unmarshal(recorded, &blocks) == nil && blocks != nil
	var nested settings
	switch {
	case value.IsNull() && isBlockList:
		return []cty.Value{cty.ListValEmpty(cty.String), cty.NullVal(cty.String)}
	case value.IsNull():
		return []cty.Value{cty.NullVal(cty.String)}
	case value.Type().IsObjectType() && len(blocks) == 1 && isBlockList:
		var lists []cty.Value
		for _, object := range objectReadings(value.AsValueMap(), blocks[0]) {
			lists = append(lists, cty.ListVal([]cty.Value{object}))
		}
		return lists
	case value.Type().IsObjectType() && json.Unmarshal(recorded, &nested) == nil:
		return append(objectReadings(value.AsValueMap(), nested), converted(value, cty.Map(cty.String)))
	case value.Type().IsTupleType():
		return []cty.Value{converted(value, cty.List(cty.String)), converted(value, cty.Set(cty.String)), value}
	}
	recordedType, _ := ctyjson.ImpliedType(recorded)
	if recordedType.IsPrimitiveType() {
		value = converted(value, recordedType)
	}
	return []cty.Value{value}
}

// converted leaves alone a value that cannot have the type.
func converted(value cty.Value, to cty.Type) cty.Value {
	result, err := convert.Convert(value, to)
	if err != nil {
		return value
	}
	return result
}
