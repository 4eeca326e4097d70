package upgrade

import (
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

var null = jsonspan.Value("null")

// conform gives value the type t, and adds to dropped the attributes that t lacks. It invents
// nothing, and leaves what does not convert for the provider to judge.
func conform(value jsonspan.Value, t cty.Type, path string, dropped *[]string) jsonspan.Value {
	switch kind := value.Kind(); {
	case kind == jsonspan.String && !t.Equals(cty.String) && !t.Equals(cty.DynamicPseudoType):
		return conformString(value, t)
	case kind == jsonspan.Array && (t.IsListType() || t.IsSetType()):
		var elements []jsonspan.Value
		for element := range value.Elements() {
			if element.IsNull() && t.ElementType().IsObjectType() { // a block with nothing set
				element = jsonspan.NewObject()
			}
			elements = append(elements, conform(element, t.ElementType(), path, dropped))
		}
		return jsonspan.NewArray(elements...)
	case kind == jsonspan.Array && t.IsObjectType() && value.Index(1) == nil: // Old providers had only lists of blocks.
		if value.Index(0) == nil {
			return null
		}
		return conform(value.Index(0), t, path, dropped)
	case kind == jsonspan.Object && (t.IsObjectType() || t.IsMapType()):
		var members []jsonspan.Member
		for _, m := range value.SortedMembers() {
			switch inner := strings.TrimPrefix(path+"."+m.Key, "."); {
			case t.IsMapType():
				m.Value = conform(m.Value, t.ElementType(), path, dropped)
			case t.HasAttribute(m.Key):
				m.Value = conform(m.Value, t.AttributeType(m.Key), inner, dropped)
			default:
				*dropped = append(*dropped, inner)
				continue
			}
			members = append(members, m)
		}
		return jsonspan.NewObject(members...)
	}
	return value
}

func conformString(value jsonspan.Value, t cty.Type) jsonspan.Value {
	text := value.Str()
	if text == "" {
		return null
	}
	if truth, err := strconv.ParseBool(text); err == nil && t.Equals(cty.Bool) {
		return jsonspan.Value(strconv.FormatBool(truth))
	}
	if number, err := jsonspan.Parse([]byte(text)); err == nil && t.Equals(cty.Number) && number.Kind() == jsonspan.Number {
		return number
	}
	return value
}
