package tfplan

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
)

// step is an object's key or, when index is not negative, a list's index.
type step struct {
	key   string
	index int
}

func (s step) after(path string) string {
	switch {
	case s.index >= 0:
		return path + "[" + strconv.Itoa(s.index) + "]"
	case !hclsyntax.ValidIdentifier(s.key):
		return path + "[" + strconv.Quote(s.key) + "]"
	case path == "":
		return s.key
	}
	return path + "." + s.key
}

// in returns that part of a decoded JSON value, or nil.
func (s step) in(value any) any {
	switch v := value.(type) {
	case map[string]any:
		return v[s.key]
	case []any:
		if s.index >= 0 && s.index < len(v) {
			return v[s.index]
		}
	}
	return nil
}

// stepsIn lists the keys and indexes that any of values has.
func stepsIn(values ...any) []step {
	keys := map[string]any{}
	length := 0
	for _, value := range values {
		switch v := value.(type) {
		case map[string]any:
			maps.Copy(keys, v)
		case []any:
			length = max(length, len(v))
		}
	}
	var steps []step
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		steps = append(steps, step{key, -1})
	}
	for i := range length {
		steps = append(steps, step{index: i})
	}
	return steps
}

// position is one place in a change: its two values and the marks on them.
type position struct {
	before, after, unknown, wasSensitive, isSensitive any
}

func top(c *tfjson.Change) position {
	return position{c.Before, c.After, c.AfterUnknown, c.BeforeSensitive, c.AfterSensitive}
}

func (p position) into(s step) position {
	return position{s.in(p.before), s.in(p.after), s.in(p.unknown), s.in(p.wasSensitive), s.in(p.isSensitive)}
}

// secret reports a sensitive value, whose keys are secret too.
func (p position) secret() bool { return p.wasSensitive == true || p.isSensitive == true }

func changedPaths(c *tfjson.Change) []string { return top(c).changed("") }

func (p position) hasUnknown() bool {
	return anyLeaf(p.unknown, func(leaf any) bool { return leaf == true })
}

func (p position) changes() bool { return p.hasUnknown() || !reflect.DeepEqual(p.before, p.after) }

func (p position) changed(path string) []string {
	if !p.changes() {
		return nil
	}
	var paths []string
	sameShape := p.unknown != true && reflect.TypeOf(p.before) == reflect.TypeOf(p.after)
	canDescend := sameShape && !p.secret()
	if path == "" || canDescend {
		for _, s := range stepsIn(p.before, p.after, p.unknown) {
			paths = append(paths, p.into(s).changed(s.after(path))...)
		}
	}
	if len(paths) == 0 {
		return []string{path}
	}
	return paths
}

// remarkedPaths names the values that become, or stop being, sensitive.
func remarkedPaths(c *tfjson.Change) []string { return top(c).remarked("") }

func (p position) remarked(path string) []string {
	if (p.wasSensitive == true) != (p.isSensitive == true) {
		return []string{path}
	}
	var paths []string
	for _, s := range stepsIn(p.wasSensitive, p.isSensitive) {
		paths = append(paths, p.into(s).remarked(s.after(path))...)
	}
	return paths
}

func replacePaths(c *tfjson.Change) []string {
	var paths []string
	for _, raw := range c.ReplacePaths {
		elements, _ := raw.([]any)
		p := top(c)
		path := ""
		for _, element := range elements {
			s, ok := stepOf(element)
			insideSecret := path != "" && p.secret()
			if !ok || insideSecret {
				break
			}
			p = p.into(s)
			path = s.after(path)
		}
		if !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// stepOf refuses a set's element, which is named by its value.
func stepOf(element any) (step, bool) {
	switch e := element.(type) {
	case string:
		return step{e, -1}, true
	case json.Number:
		i, err := strconv.Atoi(e.String())
		return step{index: i}, err == nil
	}
	return step{}, false
}

// PlansNullIn reports whether an attribute is planned as null, or holds a null. One that is unknown is neither.
func (c Change) PlansNullIn(attribute string) bool {
	if c.Values == nil {
		return false
	}
	values, _ := c.Values.After.(map[string]any)
	value, known := values[attribute]
	return known && anyLeaf(value, func(leaf any) bool { return leaf == nil })
}

func anyLeaf(value any, matches func(leaf any) bool) bool {
	switch v := value.(type) {
	case map[string]any:
		for _, child := range v {
			if anyLeaf(child, matches) {
				return true
			}
		}
		return false
	case []any:
		return slices.ContainsFunc(v, func(child any) bool { return anyLeaf(child, matches) })
	}
	return matches(value)
}

func mentions(value any, text string) bool {
	return anyLeaf(value, func(leaf any) bool {
		s, _ := leaf.(string)
		return text != "" && strings.Contains(s, text)
	})
}
