package tfplan

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// position is one place in a change: its two values and the marks on them.
type position struct {
	before, after, unknown, wasSensitive, isSensitive any
}

func top(c *tfjson.Change) position {
	return position{c.Before, c.After, c.AfterUnknown, c.BeforeSensitive, c.AfterSensitive}
}

func (p position) into(s statefile.Key) position {
	return position{attr.Child(p.before, s), attr.Child(p.after, s), attr.Child(p.unknown, s), attr.Child(p.wasSensitive, s), attr.Child(p.isSensitive, s)}
}

// secret reports a sensitive value, whose keys are secret too.
func (p position) secret() bool { return p.wasSensitive == true || p.isSensitive == true }

func changedPaths(c *tfjson.Change) []string { return top(c).changed(nil) }

func (p position) hasUnknown() bool {
	return attr.AnyMarked(p.unknown)
}

func (p position) changes() bool { return p.hasUnknown() || !reflect.DeepEqual(p.before, p.after) }

func (p position) changed(path statefile.Path) []string {
	if !p.changes() {
		return nil
	}
	var paths []string
	sameShape := p.unknown != true && reflect.TypeOf(p.before) == reflect.TypeOf(p.after)
	canDescend := sameShape && !p.secret()
	if len(path) == 0 || canDescend {
		for _, s := range attr.Steps(p.before, p.after, p.unknown) {
			paths = append(paths, p.into(s).changed(attr.Below(path, s))...)
		}
	}
	if len(paths) == 0 {
		return []string{path.String()}
	}
	return paths
}

// remarkedPaths names the values that become, or stop being, sensitive.
func remarkedPaths(c *tfjson.Change) []string { return top(c).remarked(nil) }

func (p position) remarked(path statefile.Path) []string {
	if (p.wasSensitive == true) != (p.isSensitive == true) {
		return []string{path.String()}
	}
	var paths []string
	for _, s := range attr.Steps(p.wasSensitive, p.isSensitive) {
		paths = append(paths, p.into(s).remarked(attr.Below(path, s))...)
	}
	return paths
}

func replacePaths(c *tfjson.Change) []string {
	var paths []string
	for _, raw := range c.ReplacePaths {
		elements, _ := raw.([]any)
		p := top(c)
		var path statefile.Path
		for _, element := range elements {
			s, ok := stepOf(element)
			insideSecret := len(path) > 0 && p.secret()
			if !ok || insideSecret {
				break
			}
			p = p.into(s)
			path = attr.Below(path, s)
		}
		if !slices.Contains(paths, path.String()) {
			paths = append(paths, path.String())
		}
	}
	return paths
}

// stepOf refuses a set's element, which is named by its value.
func stepOf(element any) (statefile.Key, bool) {
	switch e := element.(type) {
	case string:
		return statefile.StringKey(e), true
	case json.Number:
		i, err := strconv.Atoi(e.String())
		return statefile.IntKey(i), err == nil
	}
	return statefile.Key{}, false
}

// PlansNullIn reports whether an attribute is planned as null, or holds a null. One that is unknown is neither.
func (c Change) PlansNullIn(attribute string) bool {
	if c.Values == nil {
		return false
	}
	values, _ := c.Values.After.(map[string]any)
	value, known := values[attribute]
	return known && attr.AnyLeaf(value, func(leaf any) bool { return leaf == nil })
}

func mentions(value any, text string) bool {
	return attr.AnyLeaf(value, func(leaf any) bool {
		s, _ := leaf.(string)
		return text != "" && strings.Contains(s, text)
	})
}
