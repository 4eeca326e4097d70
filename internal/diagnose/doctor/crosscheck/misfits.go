package crosscheck

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
)

// decoder says what Terraform could decode. It builds no values, since cty takes many times as long to.
type decoder struct {
	declared map[string]cty.Type // the types of dynamic values, by their JSON; NilType if malformed
}

// misfits names the attributes whose values do not decode as t's. Those that t lacks are for strangers.
func (d *decoder) misfits(attributes jsonspan.Value, t cty.Type) (names []string) {
	types := t.AttributeTypes()
	for name, value := range attributes.Members() {
		if attribute, known := types[name]; known && !d.fits(value, attribute, false) {
			names = append(names, name)
		}
	}
	return names
}

// fits allows the conversions that Terraform makes, such as "1" for 1. Unless closed, an object may have other members.
func (d *decoder) fits(value jsonspan.Value, t cty.Type, closed bool) bool {
	switch kind := value.Kind(); {
	case value.IsNull():
		return true
	case t == cty.DynamicPseudoType:
		return d.fitsOwnType(value)
	case kind == jsonspan.Array:
		return d.elementsFit(value, t, closed)
	case kind == jsonspan.Object:
		return d.membersFit(value, t, closed)
	case t == cty.Number && kind == jsonspan.String:
		_, err := cty.ParseNumberVal(value.Str())
		return err == nil
	case t == cty.Number:
		return kind == jsonspan.Number
	case t == cty.Bool:
		return kind == jsonspan.Bool || slices.Contains([]string{"true", "false", "1", "0"}, value.Str())
	}
	return t == cty.String
}

// fitsOwnType checks a {value, type} pair.
func (d *decoder) fitsOwnType(pair jsonspan.Value) bool {
	var value, text jsonspan.Value
	for name, member := range pair.Members() {
		switch name {
		case "value":
			value = member
		case "type":
			text = member
		default:
			return false
		}
	}
	t, known := d.declared[string(text)]
	if !known {
		t, _ = attr.ParseType(text)
		d.declared[string(text)] = t
	}
	return t != cty.NilType && value != nil && d.fits(value, t, true)
}

func (d *decoder) elementsFit(array jsonspan.Value, t cty.Type, closed bool) bool {
	if t.IsTupleType() {
		return slices.EqualFunc(slices.Collect(array.Elements()), t.TupleElementTypes(), func(element jsonspan.Value, t cty.Type) bool {
			return d.fits(element, t, closed)
		})
	}
	if !t.IsListType() && !t.IsSetType() {
		return false
	}
	for element := range array.Elements() {
		if !d.fits(element, t.ElementType(), closed) {
			return false
		}
	}
	return true
}

func (d *decoder) membersFit(object jsonspan.Value, t cty.Type, closed bool) bool {
	if !t.IsMapType() && !t.IsObjectType() {
		return false
	}
	for name, member := range object.Members() {
		fits := !closed
		if t.IsMapType() {
			fits = d.fits(member, t.ElementType(), closed)
		} else if inner, known := t.AttributeTypes()[name]; known {
			fits = d.fits(member, inner, closed)
		}
		if !fits {
			return false
		}
	}
	return true
}
