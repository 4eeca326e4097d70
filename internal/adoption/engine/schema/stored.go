package schema

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// FromState turns stored attributes into the form plans use, where a dynamic value does not carry its type.
func (n *Node) FromState(stored any) any {
	if n.Kind == Dynamic {
		return attr.Get(stored, attr.Top("value"))
	}
	return n.mapChildren(stored, (*Node).FromState)
}

// ToState turns planned values into attributes to store. Every field of the
// schema is present, and a write-only one is null.
func (n *Node) ToState(v any) any {
	switch {
	case v == nil && n.Block && (n.Kind == List || n.Kind == Set):
		return []any{}
	case v == nil || n.WriteOnly:
		return nil
	case n.Kind == Dynamic:
		return attr.Object{"value": v, "type": impliedType(v)}
	}
	stored := n.mapChildren(v, (*Node).ToState)
	if object, ok := stored.(attr.Object); ok {
		for name, field := range n.Fields {
			if _, present := object[name]; !present {
				object[name] = field.ToState(nil)
			}
		}
	}
	return stored
}

// mapChildren copies a collection through f, leaving out what the schema does not have.
func (n *Node) mapChildren(v any, f func(*Node, any) any) any {
	switch v := v.(type) {
	case []any:
		list := make([]any, 0, len(v))
		for i, item := range v {
			if child := n.Child(statefile.IntKey(i)); child != nil {
				list = append(list, f(child, item))
			}
		}
		return list
	case attr.Object:
		object := make(attr.Object, len(v))
		for key, item := range v {
			if child := n.Child(statefile.StringKey(key)); child != nil {
				object[key] = f(child, item)
			}
		}
		return object
	}
	return v
}

// impliedType is the type that an HCL literal for v has, in the state's notation.
func impliedType(v any) any {
	switch v := v.(type) {
	case string:
		return "string"
	case bool:
		return "bool"
	case json.Number:
		return "number"
	case []any:
		types := make([]any, len(v))
		for i, item := range v {
			types[i] = impliedType(item)
		}
		return []any{"tuple", types}
	case attr.Object:
		types := make(attr.Object, len(v))
		for key, item := range v {
			types[key] = impliedType(item)
		}
		return []any{"object", types}
	}
	return "dynamic"
}

// Resolve checks a path as typed against the schema, and settles which of its numbers are positions.
func (n *Node) Resolve(steps []string) (statefile.Path, error) {
	var path statefile.Path
	for _, step := range steps {
		next := attr.Member(path, step)
		if i, err := strconv.ParseUint(step, 10, 16); err == nil && n.At(attr.Element(path, 0)) != nil {
			next = attr.Element(path, int(i))
		}
		path = next
		if n.At(path) == nil {
			return nil, fmt.Errorf("the type has no attribute %s", path)
		}
	}
	return path, nil
}

// Parse reads a value as typed on a command line: a string as it stands, anything else as JSON.
func (n *Node) Parse(text string) (any, error) {
	if n.Kind == String || (n.Kind == Dynamic && !json.Valid([]byte(text))) {
		return text, nil
	}
	if v, err := attr.Decode([]byte(text)); err == nil && n.accepts(v) {
		return v, nil
	}
	return nil, fmt.Errorf("the value must be %s", map[Kind]string{
		Number: "a number", Bool: "true or false",
		List: "a JSON array that fits the schema", Set: "a JSON array that fits the schema",
		Map: "a JSON object that fits the schema", Object: "a JSON object that fits the schema",
	}[n.Kind])
}

func (n *Node) accepts(v any) bool {
	if _, isList := v.([]any); isList && (n.Kind == Map || n.Kind == Object) {
		return false
	}
	fits := true
	attr.Leaves(v, func(at statefile.Path, leaf any) {
		node := n.At(at)
		fits = fits && node != nil && (leaf == nil || node.Kind == Dynamic ||
			impliedType(leaf) == map[Kind]string{String: "string", Number: "number", Bool: "bool"}[node.Kind])
	})
	return fits
}
