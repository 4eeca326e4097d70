package flatmap

import (
	"maps"
	"slices"
	"strconv"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

// Shape is what a schema says of a collection.
type Shape uint8

// The shapes. A set, whose keys mean nothing, is Unknown.
const (
	Unknown Shape = iota
	List
	Map
)

// Fit respells the collections so that Terraform decodes all that they hold: maps get their
// "%", and lists their positions. shapeAt is given attribute names, without indexes.
func (n *Node) Fit(shapeAt func(names []string) Shape) { n.fit(nil, shapeAt) }

func (n *Node) fit(names []string, shapeAt func([]string) Shape) {
	if n.kind == list {
		n.dropStaleElements()
		switch shapeAt(names) {
		case Map: // Its keys are all numbers, or it has none.
			n.kind, n.children = mapping, slices.DeleteFunc(n.children, func(child *Node) bool { return child.kind == missing })
		case List: // It may have been a set.
			for i, child := range n.children {
				child.key = strconv.Itoa(i)
			}
		}
	}
	if n.kind == mapping {
		if n.sizeKey == "" {
			n.text = strconv.Itoa(len(n.children))
		}
		n.sizeKey = "%"
		n.oldSize = nil
	}
	for _, child := range n.children {
		switch {
		case n.kind == block:
			child.fit(append(slices.Clip(names), child.key), shapeAt)
		case child.kind == block:
			child.fit(names, shapeAt)
		default:
			child.fit(nil, func([]string) Shape { return Unknown })
		}
	}
}

// dropStaleElements removes what a list that shrank left behind. Terraform never reads it.
func (n *Node) dropStaleElements() {
	size, err := strconv.Atoi(n.text)
	if last := len(n.children) - 1; err == nil && size >= 0 && size <= last && n.children[last].key == strconv.Itoa(last) {
		n.children = n.children[:size]
	}
}

// Stored returns a flatmap as a JSON object, by key.
func Stored(flat map[string]string) jsonspan.Value {
	members := make([]jsonspan.Member, 0, len(flat))
	for _, key := range slices.Sorted(maps.Keys(flat)) {
		members = append(members, jsonspan.Member{Key: key, Value: jsonspan.Quote(flat[key])})
	}
	return jsonspan.NewObject(members...)
}
