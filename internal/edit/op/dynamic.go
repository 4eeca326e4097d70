package op

import (
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// A dynamic value is one of no fixed type. It is stored as {"value": …, "type": …}.
var valueStep, typeStep = statefile.StringKey("value"), statefile.StringKey("type")

// dynamicType returns the type that v declares, if v has the shape of a dynamic value.
func dynamicType(v jsonspan.Value) (cty.Type, bool) {
	if !attr.IsDynamic(v) {
		return cty.NilType, false
	}
	return attr.ParseType(v.Key("type"))
}

// looksDynamic is the test without a schema. Terraform sorts the keys of any other object.
func looksDynamic(o *statefile.Object, at statefile.Path, v jsonspan.Value) bool {
	if len(at) == 1 && slices.Contains(typefacts.Of(o.Addr().Type).Dynamic, at.String()) {
		return true
	}
	_, ok := dynamicType(v)
	return ok && len(at) > 0 && memberNames(v)[0] == "value"
}

// asDynamic pairs v with its type, unless it comes with one.
func asDynamic(v jsonspan.Value, present cty.Type, at statefile.Path) (jsonspan.Value, error) {
	t, declared := dynamicType(v)
	if declared {
		v = v.Key("value")
	} else {
		t = typeFor(v, present)
	}
	v, err := conform(v, t, at, true)
	if err != nil {
		return nil, fmt.Errorf("by the type stored with it, %w", err)
	}
	text, err := ctyjson.MarshalType(t)
	return jsonspan.NewObject(jsonspan.Member{Key: "value", Value: v}, jsonspan.Member{Key: "type", Value: text}), err
}

// typeFor keeps as much of the present type as v fits, and otherwise types v as HCL would a literal.
func typeFor(v jsonspan.Value, present cty.Type) cty.Type {
	if present != cty.NilType && !present.HasDynamicTypes() {
		if _, err := conform(v, present, nil, true); err == nil {
			return present
		}
	}
	switch v.Kind() {
	case jsonspan.String:
		return cty.String
	case jsonspan.Number:
		return cty.Number
	case jsonspan.Bool:
		return cty.Bool
	case jsonspan.Array:
		var types []cty.Type
		for element := range v.Elements() {
			types = append(types, typeFor(element, memberType(present, statefile.IntKey(len(types)))))
		}
		return cty.Tuple(types)
	case jsonspan.Object:
		types := map[string]cty.Type{}
		for key, member := range v.Members() {
			types[key] = typeFor(member, memberType(present, statefile.StringKey(key)))
		}
		return cty.Object(types)
	}
	return cty.DynamicPseudoType
}

// retype returns t with leaf at a path through objects and tuples. cty.NilType removes the place.
func retype(t cty.Type, path statefile.Path, leaf cty.Type) cty.Type {
	if len(path) == 0 {
		return leaf
	}
	inner := retype(memberType(t, path[0]), path[1:], leaf)
	if name, isName := path[0].Text(); isName {
		types := map[string]cty.Type{}
		if t.IsObjectType() {
			maps.Copy(types, t.AttributeTypes())
		}
		types[name] = inner
		if inner == cty.NilType {
			delete(types, name)
		}
		return cty.Object(types)
	}
	var types []cty.Type
	if t.IsTupleType() {
		types = slices.Clone(t.TupleElementTypes())
	}
	switch position, _ := path[0].Int(); {
	case position >= len(types):
		types = append(types, inner)
	case inner == cty.NilType:
		types = slices.Delete(types, position, position+1)
	default:
		types[position] = inner
	}
	return cty.Tuple(types)
}
