package op

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/internal/object/tfschema"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// storedType is the type of o's attributes, or cty.NilType if no schema of o's version is at hand.
func storedType(policy secret.Policy, o *statefile.Object) cty.Type {
	if policy.Schema == nil {
		return cty.NilType
	}
	schema := policy.Schema(o)
	if schema == nil || schema.Version != o.SchemaVersion() {
		return cty.NilType
	}
	return tfschema.Type(schema.Block)
}

// kindOfType is the JSON that stores a type, or Absent if that is not fixed.
func kindOfType(t cty.Type) jsonspan.Kind {
	switch {
	case t == cty.String:
		return jsonspan.String
	case t == cty.Number:
		return jsonspan.Number
	case t == cty.Bool:
		return jsonspan.Bool
	case t.IsListType(), t.IsSetType(), t.IsTupleType():
		return jsonspan.Array
	case t.IsMapType(), t.IsObjectType():
		return jsonspan.Object
	}
	return jsonspan.Absent
}

// memberType is the type one step inside t, or cty.NilType if t has no such place.
func memberType(t cty.Type, step statefile.Key) cty.Type {
	name, _ := step.Text()
	position, _ := step.Int()
	switch {
	case t.IsCollectionType():
		return t.ElementType()
	case t.IsObjectType() && t.HasAttribute(name):
		return t.AttributeType(name)
	case t.IsTupleType() && position < t.Length():
		return t.TupleElementType(position)
	}
	return cty.NilType
}

// conform checks v against t, and returns it as stored, with each dynamic value beside its type.
// With whole, an object must have all its attributes. Errors quote no value.
func conform(v jsonspan.Value, t cty.Type, at statefile.Path, whole bool) (jsonspan.Value, error) {
	switch {
	case v.IsNull():
		return v, nil
	case t == cty.DynamicPseudoType:
		return asDynamic(v, cty.NilType, at)
	case v.Kind() != kindOfType(t):
		return nil, errKind(at, kindOfType(t), v.Kind())
	case v.Kind() == jsonspan.Array:
		elements := slices.Collect(v.Elements())
		if t.IsTupleType() && t.Length() != len(elements) {
			return nil, fmt.Errorf("%s must have %d elements, not %d", at, t.Length(), len(elements))
		}
		for i, element := range elements {
			var err error
			if elements[i], err = conform(element, memberType(t, statefile.IntKey(i)), attr.Below(at, statefile.IntKey(i)), whole); err != nil {
				return nil, err
			}
		}
		return jsonspan.NewArray(elements...), nil
	case v.Kind() == jsonspan.Object:
		members := v.SortedMembers()
		for i, member := range members {
			step := statefile.StringKey(member.Key)
			inner := memberType(t, step)
			if inner == cty.NilType {
				return nil, errNoAttribute(at, member.Key, attributeNames(t))
			}
			var err error
			if members[i].Value, err = conform(member.Value, inner, attr.Below(at, step), whole); err != nil {
				return nil, err
			}
		}
		if whole && t.IsObjectType() && len(members) < len(t.AttributeTypes()) {
			return nil, fmt.Errorf("%s must have all of %s", at, strings.Join(attributeNames(t), ", "))
		}
		return jsonspan.NewObject(members...), nil
	}
	return v, nil
}

// resemble is the check without a schema: v must have the kinds that the present value has.
func resemble(v, present jsonspan.Value, at statefile.Path, flat bool) error {
	switch {
	case v.IsNull(), present.IsNull(), flat && v.Kind() < jsonspan.Array && present.Kind() < jsonspan.Array:
		return nil
	case v.Kind() != present.Kind():
		return errKind(at, present.Kind(), v.Kind())
	}
	if _, dynamic := dynamicType(present); dynamic && len(at) > 0 {
		return nil
	}
	for i, element := range slices.Collect(v.Elements()) {
		if err := resemble(element, typicalItem(present), attr.Below(at, statefile.IntKey(i)), flat); err != nil {
			return err
		}
	}
	for key, member := range v.Members() {
		if err := resemble(member, present.Key(key), attr.Below(at, statefile.StringKey(key)), flat); err != nil {
			return err
		}
	}
	return nil
}

// typicalItem returns an item of a list or map whose items are all of one kind, or nil.
func typicalItem(container jsonspan.Value) jsonspan.Value {
	var first jsonspan.Value
	for item := range jsonspan.Items(container, jsonspan.Span{End: len(container)}) {
		value := item.Value.Of(container)
		if first == nil {
			first = value
		}
		if value.Kind() != first.Kind() {
			return nil
		}
	}
	return first
}

func attributeNames(t cty.Type) []string { return slices.Sorted(maps.Keys(t.AttributeTypes())) }

func memberNames(object jsonspan.Value) (names []string) {
	for name := range object.Members() {
		names = append(names, name)
	}
	return names
}

func errKind(at statefile.Path, want, got jsonspan.Kind) error {
	return fmt.Errorf("%s must be %s, not %s", at, want, got)
}

func errNoAttribute(at statefile.Path, name string, known []string) error {
	return fmt.Errorf("there is no attribute %s%s", attr.Below(at, statefile.StringKey(name)), nearestNames(name, known))
}

func nearestNames(name string, known []string) string {
	if near := selector.Nearest(name, known); len(near) > 0 {
		return " (nearest: " + strings.Join(near, ", ") + ")"
	}
	return ""
}
