package statefile

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/flatmap"
)

// unknownValue is what a flatmap holds for a value that an apply never learned.
const unknownValue = "74D93920-ED26-11E3-AC10-0800200C9A66"

func (u *upgrader) instance(o *Object) (jsonspan.Value, error) {
	var typed, flat, dependencies jsonspan.Value
	if o.flat {
		typed, flat = u.attributes(o)
	}
	if list := u.graph.of(o); len(list) > 0 {
		dependencies = jsonspan.NewStrings(list)
	}
	if o.version == 4 {
		text := o.text
		set := func(name string, value jsonspan.Value) {
			text = jsonspan.Style{}.SetField(text, name, value, instanceOrder)
		}
		set("dependencies", dependencies)
		set("depends_on", nil)
		if o.flat {
			set("attributes", typed)
			set("attributes_flat", flat)
		}
		return text, nil
	}

	meta := o.text.Field("meta")
	if version := meta.Field("schema_version"); !version.IsNull() {
		if _, err := strconv.ParseUint(version.Scalar(), 10, 64); err != nil {
			return nil, fmt.Errorf("its schema_version, %s, is not a whole number", version)
		}
	}
	var key, status, private jsonspan.Value
	if index, keyed := o.ref.Addr.Key.Int(); keyed {
		key = fmt.Append(nil, index)
	}
	if o.tainted {
		status = jsonspan.Quote("tainted")
	}
	if o.tainted && o.version == 1 {
		u.note(o.ref.String(), "Kept tainted objects that Terraform's own reader would lose")
	}
	if rest := slices.DeleteFunc(meta.SortedMembers(), func(m jsonspan.Member) bool { return m.Key == "schema_version" }); len(rest) > 0 {
		private = jsonspan.Quote(base64.StdEncoding.EncodeToString(jsonspan.Sorted(jsonspan.NewObject(rest...))))
	}
	return jsonspan.NewObject([]jsonspan.Member{
		{Key: "index_key", Value: key},
		{Key: "status", Value: status},
		{Key: "deposed", Value: quoteUnlessEmpty(o.ref.Deposed)},
		{Key: "schema_version", Value: fmt.Append(nil, o.SchemaVersion())},
		{Key: "attributes", Value: typed},
		{Key: "attributes_flat", Value: flat},
		{Key: "sensitive_attributes", Value: jsonspan.Value("[]")},
		{Key: "private", Value: private},
		{Key: "dependencies", Value: dependencies},
	}...), nil
}

// attributes gives a flat object's attributes in one of the two forms.
func (u *upgrader) attributes(o *Object) (typed, flat jsonspan.Value) {
	stored := o.flatAttributes()
	maps.DeleteFunc(stored, func(_, value string) bool {
		if value == unknownValue {
			u.note(o.ref.String(), "Dropped placeholders for values that were never known")
		}
		return value == unknownValue
	})
	tree := flatmap.Parse(stored)
	tree.Fit(func([]string) flatmap.Shape { return flatmap.Unknown })
	if o.version < 3 {
		// An empty map looks like an empty list here, and only null is right for both.
		stored = tree.Flatten()
		maps.DeleteFunc(stored, func(key, value string) bool { return value == "0" && strings.HasSuffix(key, ".#") })
		tree = flatmap.Parse(stored)
	}
	if u.opts.KeepFlat {
		return nil, flatmap.Stored(tree.Flatten())
	}
	return tree.JSON(), nil
}

func (u *upgrader) outputs() jsonspan.Value {
	if !u.legacy() && u.field("outputs").Kind() == jsonspan.Object {
		return u.field("outputs")
	}
	for _, module := range u.modules {
		if module.path == "" {
			continue
		}
		for name := range module.span.Of(u.text).Field("outputs").Members() {
			u.note(string(module.path)+"."+name, "Dropped outputs of child modules, which a state no longer holds")
		}
	}
	var members []jsonspan.Member
	for _, output := range u.Outputs() {
		value := jsonspan.Value("null")
		sensitive := jsonspan.Value(nil)
		if output.Value != nil {
			value = jsonspan.Sorted(jsonspan.Value(output.Value))
		}
		if output.Sensitive {
			sensitive = jsonspan.Value("true")
		}
		fields := []jsonspan.Member{{Key: "value", Value: value}, {Key: "type", Value: impliedType(value)}, {Key: "sensitive", Value: sensitive}}
		members = append(members, jsonspan.Member{Key: output.Name, Value: jsonspan.NewObject(fields...)})
	}
	return jsonspan.NewObject(members...)
}

// impliedType is a list or a map where all elements agree, as Terraform has it.
func impliedType(value jsonspan.Value) jsonspan.Value {
	var types []jsonspan.Value
	collection := func(uniform, mixed string, each jsonspan.Value) jsonspan.Value {
		if len(types) == 0 || slices.ContainsFunc(types, func(t jsonspan.Value) bool { return !bytes.Equal(t, types[0]) }) {
			return jsonspan.NewArray(jsonspan.Quote(mixed), each)
		}
		return jsonspan.NewArray(jsonspan.Quote(uniform), types[0])
	}
	switch value.Kind() {
	case jsonspan.Array:
		for element := range value.Elements() {
			types = append(types, impliedType(element))
		}
		return collection("list", "tuple", jsonspan.NewArray(types...))
	case jsonspan.Object:
		members := value.SortedMembers()
		for i := range members {
			members[i].Value = impliedType(members[i].Value)
			types = append(types, members[i].Value)
		}
		return collection("map", "object", jsonspan.NewObject(members...))
	case jsonspan.Number:
		return jsonspan.Quote("number")
	case jsonspan.Bool:
		return jsonspan.Quote("bool")
	}
	return jsonspan.Quote("string")
}
