package selector

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// condition holds where the attribute at path fits one of the values.
type condition struct {
	path   statefile.Path
	values []func(string) bool
	// orNull is set by the word itself. A wildcard asks for a value.
	orNull bool
}

// everyItem is how a path may spell that it goes through all of a list, which it does anyway.
var everyItem = strings.NewReplacer("[*]", "", ".*.", ".")

// parseConditions reads PATH=VALUE texts. Those with one path become one condition.
func parseConditions(texts []string) (conditions []condition, err error) {
	for _, text := range texts {
		path, value, err := splitCondition(text)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(conditions, func(c condition) bool { return slices.Equal(c.path, path) })
		if i < 0 {
			i = len(conditions)
			conditions = append(conditions, condition{path: path})
		}
		conditions[i].values = append(conditions[i].values, Fitting(value))
		conditions[i].orNull = conditions[i].orNull || value == "null"
	}
	return conditions, nil
}

// splitCondition cuts at the first equals sign that ends a path, since a quoted key may hold one.
// Its errors leave out the value, which may be a secret.
func splitCondition(text string) (path statefile.Path, value string, err error) {
	for i, r := range text {
		if r != '=' {
			continue
		}
		name := strings.TrimSpace(text[:i])
		value = text[i+1:]
		isOperator := strings.HasPrefix(value, "=") || strings.TrimRight(name, "!<>~") != name
		if isOperator {
			return nil, "", fmt.Errorf("the condition on %s can only be PATH=VALUE, in which * stands for any text", strings.TrimRight(name, "!<>~ "))
		}
		if path, err = statefile.ParsePath(everyItem.Replace(name)); err != nil {
			continue
		}
		if name != text[:i] {
			value = strings.TrimSpace(value)
		}
		return path, value, nil
	}
	name, _, _ := strings.Cut(text, "=")
	return nil, "", fmt.Errorf("a condition is PATH=VALUE, such as tags.Team=web, and %q is not", name)
}

func (c condition) holds(o *statefile.Object) bool { return c.holdsAt(o, c.path, 1) }

// holdsAt follows path into each item of the first list for which it gives no position. The steps before from are settled.
func (c condition) holdsAt(o *statefile.Object, path statefile.Path, from int) bool {
	if value, found := o.Attribute(path); found {
		return c.fits(jsonspan.Value(value))
	}
	for end := from; end < len(path); end++ {
		value, _ := o.Attribute(path[:end])
		list := withoutType(jsonspan.Value(value))
		_, err := strconv.Atoi(attr.Name(path[end]))
		namesPosition := attr.IsIndex(path[end]) || err == nil
		if list.Kind() != jsonspan.Array || namesPosition {
			continue
		}
		for position := range list.AsList() {
			if c.holdsAt(o, slices.Insert(slices.Clone(path), end, statefile.IntKey(position)), end+1) {
				return true
			}
		}
		return false
	}
	return false
}

// fits takes a list for any of its items.
func (c condition) fits(value jsonspan.Value) bool {
	value = withoutType(value)
	text := value.Scalar()
	switch {
	case value.Kind() == jsonspan.Array:
		return slices.ContainsFunc(value.AsList(), c.fits)
	case value.Kind() == jsonspan.Object:
		return false
	case value.IsNull():
		return c.orNull
	}
	return slices.ContainsFunc(c.values, func(fits func(string) bool) bool { return fits(text) })
}

func withoutType(value jsonspan.Value) jsonspan.Value {
	if attr.IsDynamic(value) {
		return value.Key("value")
	}
	return value
}
