package schema

import (
	"maps"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Difference is one place where a plan would change an object.
type Difference struct {
	Path          statefile.Path
	Before, After any
	Unknown       bool // After is not known until apply
	Replaces      bool
}

// Differences lists what a change alters, each on its narrowest addressable path.
// Values that merely follow from the others are left out unless nothing else differs.
func (n *Node) Differences(change *tfjson.Change) []Difference {
	unknown := attr.Marked(change.AfterUnknown)
	replacing := replacePaths(change)
	var causes, effects []Difference
	n.compare(nil, change.Before, change.After, func(d Difference) {
		d.Unknown = slices.ContainsFunc(unknown, d.Path.HasPrefix)
		d.Replaces = attr.OverlapsAny(replacing, d.Path)
		computed := n.along(d.Path, func(at *Node) bool { return at.Computed })
		if !d.Replaces && ((d.Unknown && computed) || !n.SettableAt(d.Path) || n.Mirrors(attr.Name(d.Path[0]))) {
			effects = append(effects, d)
		} else {
			causes = append(causes, d)
		}
	}, unknown)
	if len(causes) == 0 {
		return effects
	}
	return causes
}

// Mirrors reports whether a field is the provider's merged copy of another, as tags_all is of tags.
func (n *Node) Mirrors(name string) bool {
	field := n.Fields[name]
	if field == nil || !field.Computed || field.Kind != Map {
		return false
	}
	for other, sibling := range n.Fields {
		if sibling.Kind == Map && (name == other+"_all" || name == "effective_"+other) {
			return true
		}
	}
	return false
}

func (n *Node) compare(at statefile.Path, before, after any, found func(Difference), unknown []statefile.Path) {
	if attr.Equal(before, after) && !attr.OverlapsAny(unknown, at) {
		return
	}
	oldObject, wasObject := before.(attr.Object)
	newObject, isObject := after.(attr.Object)
	oldList, wasList := before.([]any)
	newList, isList := after.([]any)
	switch {
	case wasObject && isObject && n.Kind != Dynamic:
		keys := maps.Clone(oldObject)
		maps.Copy(keys, newObject)
		for _, key := range attr.Keys(keys) {
			if child := n.Child(statefile.StringKey(key)); child != nil {
				child.compare(attr.Member(at, key), oldObject[key], newObject[key], found, unknown)
			}
		}
	case wasList && isList && n.Kind == List && n.Elem.Kind == Object && len(oldList) == len(newList):
		for i := range oldList {
			n.Elem.compare(attr.Element(at, i), oldList[i], newList[i], found, unknown)
		}
	case len(at) > 0:
		found(Difference{Path: at, Before: before, After: after})
	}
}

func replacePaths(change *tfjson.Change) []statefile.Path {
	var paths []statefile.Path
	for _, raw := range change.ReplacePaths {
		steps, _ := raw.([]any)
		var path statefile.Path
		for _, step := range steps {
			if key, ok := step.(string); ok {
				path = attr.Member(path, key)
			} else if index, ok := position(step); ok {
				path = attr.Element(path, index)
			} else {
				break // An item of a set is named by its whole value.
			}
		}
		paths = append(paths, path)
	}
	return paths
}

func position(step any) (int, bool) {
	number, ok := step.(interface{ Int64() (int64, error) })
	if !ok {
		return 0, false
	}
	i, err := number.Int64()
	return int(i), err == nil
}

// Same compares two values, with sets in any order and null equal to an empty collection.
func (n *Node) Same(a, b any) bool {
	x, isList := a.([]any)
	y, _ := b.([]any)
	if n.Kind == Set && isList {
		return len(x) == len(y) && !slices.ContainsFunc(x, func(item any) bool {
			return !slices.ContainsFunc(y, func(other any) bool { return n.Elem.Same(item, other) })
		})
	}
	return attr.Equal(a, b) || (n.Elem != nil && attr.Size(a)+attr.Size(b) == 0)
}
