package attr

import (
	"encoding/json"
	"fmt"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/dynamic"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// This file knows how a state stores dynamic values and sensitive marks.

// IsDynamic reports whether JSON text is a value of no fixed type, beside that type.
func IsDynamic(v jsonspan.Value) bool {
	members := 0
	var value, typ jsonspan.Value
	for name, member := range v.Members() {
		members++
		switch name {
		case "value":
			value = member
		case "type":
			typ = member
		default:
			return false
		}
	}
	return dynamic.IsPair(members, value, typ)
}

// Unwrap returns the value in a decoded pair of value and type.
func Unwrap(v any) (inner any, isDynamic bool) {
	pair, _ := v.(Object)
	inner, hasValue := pair["value"]
	if !hasValue || len(pair) != 2 {
		return nil, false
	}
	typ, err := json.Marshal(pair["type"])
	return inner, err == nil && dynamic.StartsWithType(typ)
}

// ParseType reads a type as a state spells it.
func ParseType(text []byte) (t cty.Type, ok bool) {
	defer func() { _ = recover() }() // cty panics on an optional attribute that the object lacks.
	if jsonspan.Value(text).IsNull() {
		return cty.NilType, false
	}
	t, err := ctyjson.UnmarshalType(text)
	return t, err == nil
}

// MarkStep spells one step of a path in sensitive_attributes. A name is an object's attribute, or else a map's key.
func MarkStep(step statefile.Key, isAttribute bool) jsonspan.Value {
	name, named := step.Text()
	switch {
	case !named:
		return fmt.Appendf(nil, `{"type":"index","value":{"value":%d,"type":"number"}}`, Index(step))
	case isAttribute:
		return fmt.Appendf(nil, `{"type":"get_attr","value":%s}`, jsonspan.Quote(name))
	}
	return fmt.Appendf(nil, `{"type":"index","value":{"value":%s,"type":"string"}}`, jsonspan.Quote(name))
}

// Mark spells one element of sensitive_attributes. isMap tells whether the value at a path is a map.
func Mark(path statefile.Path, isMap func(statefile.Path) bool) jsonspan.Value {
	steps := make([]jsonspan.Value, len(path))
	for i, step := range path {
		steps[i] = MarkStep(step, IsIndex(step) || !isMap(path[:i]))
	}
	return jsonspan.NewArray(steps...)
}
