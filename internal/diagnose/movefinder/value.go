package movefinder

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Child returns one part of a decoded JSON value, or nil.
func Child(tree any, step statefile.Key) any {
	switch tree := tree.(type) {
	case map[string]any:
		if name, ok := step.Text(); ok {
			return tree[name]
		}
	case []any:
		if i, ok := step.Int(); ok && i >= 0 && i < len(tree) {
			return tree[i]
		}
	}
	return nil
}

// Steps lists the names, then the positions, that any of trees has.
func Steps(trees ...any) (all []statefile.Key) {
	names, length := map[string]any{}, 0
	for _, tree := range trees {
		switch tree := tree.(type) {
		case map[string]any:
			maps.Copy(names, tree)
		case []any:
			length = max(length, len(tree))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		all = append(all, statefile.StringKey(name))
	}
	for i := range length {
		all = append(all, statefile.IntKey(i))
	}
	return all
}

// Marked reports whether a tree of marks has any.
func Marked(marks any) bool {
	return marks == true || slices.ContainsFunc(Steps(marks), func(step statefile.Key) bool { return Marked(Child(marks, step)) })
}

// Blank reports a value that providers store for an argument that was left out.
func Blank(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return len(Steps(value)) == 0
	}
	return value == nil || value == "" || value == false || value == json.Number("0")
}
