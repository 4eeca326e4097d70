package flatmap

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

// Flatten returns the keys and values that store the node.
func (n *Node) Flatten() map[string]string {
	flat := map[string]string{}
	for _, child := range n.children {
		child.flatten("", flat)
	}
	return flat
}

func (n *Node) flatten(prefix string, flat map[string]string) {
	key := prefix + n.key
	if n.kind == leaf {
		flat[key] = n.text
	}
	if n.oldSize != nil {
		flat[key+".#"] = *n.oldSize
	}
	if n.sizeKey != "" {
		flat[key+"."+n.sizeKey] = n.text
	}
	for _, child := range n.children {
		child.flatten(key+".", flat)
	}
}

// Become changes the node to stand for value, and keeps the stored keys, hashes and sizes of
// whatever that leaves as it was. mapSizeKey is "%", or "#" in state versions 1 and 2.
func (n *Node) Become(value jsonspan.Value, mapSizeKey string) {
	if string(n.JSON()) == string(value) {
		return
	}
	switch value.Kind() {
	case jsonspan.Absent, jsonspan.Null:
		*n = Node{key: n.key}
	case jsonspan.Array:
		n.becomeList(slices.Collect(value.Elements()), mapSizeKey)
	case jsonspan.Object:
		n.becomeObject(value.SortedMembers(), mapSizeKey)
	default:
		*n = Node{kind: leaf, key: n.key, text: value.Scalar()}
	}
}

func (n *Node) becomeObject(members []jsonspan.Member, mapSizeKey string) {
	if n.kind != block && n.kind != mapping {
		*n = Node{kind: mapping, key: n.key}
	}
	stored := map[string]*Node{}
	for _, child := range n.children {
		stored[child.key] = child
	}
	n.children = nil
	for _, member := range members {
		child := stored[member.Key]
		if child == nil {
			child = &Node{key: member.Key}
		}
		child.Become(member.Value, mapSizeKey)
		if child.kind != missing {
			n.children = append(n.children, child)
		}
	}
	if n.kind == mapping {
		n.text = strconv.Itoa(len(n.children))
		if n.sizeKey == "" {
			n.sizeKey = mapSizeKey
		}
	}
}

func (n *Node) becomeList(elements []jsonspan.Value, mapSizeKey string) {
	if n.kind != list {
		*n = Node{kind: list, key: n.key}
	}
	hashed := false
	taken := map[string]bool{}
	for i, child := range n.children {
		hashed = hashed || child.key != strconv.Itoa(i)
		taken[child.key] = true
	}
	stored := n.children
	// An element that was taken out must not hand its hash to the next one.
	for i := 0; len(stored) > len(elements); {
		if i < len(elements) && string(stored[i].JSON()) == string(elements[i]) {
			i++
		} else {
			stored = slices.Delete(stored, i, i+1)
		}
	}
	n.children = nil
	n.sizeKey = "#"
	n.text = strconv.Itoa(len(elements))
	for i, element := range elements {
		child := &Node{}
		if i < len(stored) {
			child = stored[i]
		} else if hashed {
			child.key = hashAfter(n.children, taken)
		}
		if !hashed {
			child.key = strconv.Itoa(i)
		}
		if element.Kind() == jsonspan.Object && child.kind != mapping && child.kind != block {
			*child = Node{kind: block, key: child.key}
		}
		child.Become(element, mapSizeKey)
		n.children = append(n.children, child)
	}
}

// hashAfter makes a key that sorts after the elements. Providers compute hashes anew when they read a set.
func hashAfter(elements []*Node, taken map[string]bool) string {
	hash := 0
	if len(elements) > 0 {
		hash, _ = strconv.Atoi(strings.TrimLeft(elements[len(elements)-1].key, "~-"))
	}
	for {
		hash++
		if !taken[strconv.Itoa(hash)] {
			return strconv.Itoa(hash)
		}
	}
}

// RespellMaps gives every map the size key of another state version.
func (n *Node) RespellMaps(mapSizeKey string) {
	if n.kind == mapping && n.sizeKey != "" {
		n.sizeKey = mapSizeKey
	}
	for _, child := range n.children {
		child.RespellMaps(mapSizeKey)
	}
}
