// Package flatmap reads and edits the attribute format of Terraform 0.11 and
// older: one object of strings, with keys such as "rule.#" and "rule.0.port".
package flatmap

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

// maxGap is how many elements a list's size may claim beyond those that have
// keys. A larger size is not believed, so that no count can blow up the output.
const maxGap = 16

type kind uint8

const (
	missing kind = iota // an element with no keys
	leaf
	block // named fields with no size key: the top, or an element
	mapping
	list // or set
)

// Node is a value of a flatmap, as far as its shape shows without a schema.
type Node struct {
	kind     kind
	key      string  // its part of the flat key: a name, a position or a hash
	text     string  // a leaf's value, or a collection's stored size
	sizeKey  string  // "#", "%", or "" for none
	oldSize  *string // a "#" left beside a map's "%"
	children []*Node
}

type pair struct{ key, value string }

// Read returns the members of a stored flatmap.
func Read(object jsonspan.Value) map[string]string {
	flat := map[string]string{}
	for key, value := range object.Members() {
		flat[key] = value.Scalar()
	}
	return flat
}

// Parse finds the structure of a flatmap.
func Parse(flat map[string]string) *Node {
	pairs := make([]pair, 0, len(flat))
	for _, key := range slices.Sorted(maps.Keys(flat)) {
		pairs = append(pairs, pair{key, flat[key]})
	}
	return &Node{kind: block, children: group(pairs, firstSegment, 0)}
}

func firstSegment(key string) (head, rest string, nested bool) { return strings.Cut(key, ".") }

// group sorts pairs under the heads that split gives them.
func group(pairs []pair, split func(string) (head, rest string, nested bool), depth int) []*Node {
	var nodes []*Node
	leaves := map[string]bool{}
	inner := map[string][]pair{}
	for _, p := range pairs {
		// A head that is a value itself cannot hold others, so they stay beside it.
		if head, rest, nested := split(p.key); nested && !leaves[head] && depth < jsonspan.MaxDepth/2 {
			inner[head] = append(inner[head], pair{rest, p.value})
		} else {
			nodes = append(nodes, &Node{kind: leaf, key: p.key, text: p.value})
			leaves[p.key] = true
		}
	}
	for head, pairs := range inner {
		nodes = append(nodes, collection(head, pairs, depth+1))
	}
	slices.SortFunc(nodes, func(a, b *Node) int { return strings.Compare(a.key, b.key) })
	return nodes
}

func collection(key string, pairs []pair, depth int) *Node {
	n := &Node{key: key}
	if size := slices.IndexFunc(pairs, func(p pair) bool { return p.key == "%" }); size >= 0 && HasFalseSizes(pairs[size].value, all(pairs)) {
		n.kind = mapping
		n.sizeKey = "%"
		n.text = pairs[size].value
		n.children = group(slices.Delete(pairs, size, size+1), wholeKey, depth)
		return n
	}
	for _, sizeKey := range []string{"%", "#"} {
		if i := slices.IndexFunc(pairs, func(p pair) bool { return p.key == sizeKey }); i >= 0 {
			if n.sizeKey == "" {
				n.sizeKey = sizeKey
				n.text = pairs[i].value
			} else {
				n.oldSize = new(pairs[i].value)
			}
			pairs = slices.Delete(pairs, i, i+1)
		}
	}
	indexed := !slices.ContainsFunc(pairs, func(p pair) bool {
		head, _, _ := firstSegment(p.key)
		return !isIndex(head)
	})
	switch {
	case n.sizeKey != "%" && indexed:
		n.kind = list
		n.children = group(pairs, firstSegment, depth)
		n.orderElements()
	case n.sizeKey == "" && isIndex(key):
		n.kind = block
		n.children = group(pairs, firstSegment, depth)
	default:
		n.kind = mapping
		n.children = group(pairs, mapKeySplitter(pairs), depth)
	}
	return n
}

// HasFalseSizes reports a map of strings with keys such as "cpu.%", which only look like the sizes of
// nested collections. It shows in the map's own size, which then counts every one of its entries.
// The keys lack the map's prefix.
func HasFalseSizes(size string, entries iter.Seq2[string, string]) bool {
	count := 0
	found := false
	for key, value := range entries {
		if key != "%" {
			// An empty nested collection is one entry too, so its 0 is taken for a size.
			count++
			found = found || key == "#" || (value != "0" && (strings.HasSuffix(key, ".#") || strings.HasSuffix(key, ".%")))
		}
	}
	return found && size == strconv.Itoa(count)
}

func all(pairs []pair) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		for _, p := range pairs {
			if !yield(p.key, p.value) {
				return
			}
		}
	}
}

func wholeKey(key string) (head, rest string, nested bool) { return key, "", false }

// mapKeySplitter keeps a map's keys whole, dots included, unless a size key shows a nested collection.
func mapKeySplitter(pairs []pair) func(string) (string, string, bool) {
	sized := map[string]bool{}
	for _, p := range pairs {
		if strings.HasSuffix(p.key, ".#") || strings.HasSuffix(p.key, ".%") {
			sized[p.key[:len(p.key)-2]] = true
		}
	}
	return func(key string) (string, string, bool) {
		for i := 0; len(sized) > 0 && i < len(key); i++ {
			if key[i] == '.' && sized[key[:i]] {
				return key[:i], key[i+1:], true
			}
		}
		return key, "", false
	}
}

// isIndex accepts a position or a set's hash, which starts with ~ while its element is unknown.
func isIndex(key string) bool {
	digits := strings.TrimLeft(key, "~-")
	return digits != "" && strings.Trim(digits, "0123456789") == ""
}

// orderElements sorts by number, and fills the positions that the size promises.
func (n *Node) orderElements() {
	slices.SortFunc(n.children, func(a, b *Node) int {
		return cmp.Or(cmp.Compare(len(a.key), len(b.key)), strings.Compare(a.key, b.key))
	})
	size, err := strconv.Atoi(n.text)
	if err != nil || size <= len(n.children) || size > len(n.children)+maxGap {
		return
	}
	filled := make([]*Node, size)
	stored := n.children
	for i := range filled {
		if key := strconv.Itoa(i); len(stored) > 0 && stored[0].key == key {
			filled[i] = stored[0]
			stored = stored[1:]
		} else {
			filled[i] = &Node{key: key}
		}
	}
	if len(stored) == 0 {
		n.children = filled
	}
}

// JSON expands the node. Every leaf is a string.
func (n *Node) JSON() jsonspan.Value {
	switch n.kind {
	case missing:
		return jsonspan.Value("null")
	case leaf:
		return jsonspan.Quote(n.text)
	case list:
		elements := make([]jsonspan.Value, len(n.children))
		for i, child := range n.children {
			elements[i] = child.JSON()
		}
		return jsonspan.NewArray(elements...)
	}
	members := make([]jsonspan.Member, len(n.children))
	for i, child := range n.children {
		members[i] = jsonspan.Member{Key: child.key, Value: child.JSON()}
	}
	return jsonspan.NewObject(members...)
}

// Child returns a member by name or an element by position, or nil. The node must be as Parse made it, with its members in order.
func (n *Node) Child(step string) *Node {
	if i := n.find(step); i >= 0 {
		return n.children[i]
	}
	return nil
}

func (n *Node) find(step string) int {
	if n.kind != list {
		i, found := slices.BinarySearchFunc(n.children, step, func(child *Node, key string) int { return strings.Compare(child.key, key) })
		if !found {
			return -1
		}
		return i
	}
	if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(n.children) {
		return i
	}
	return -1
}

// PositionOfHash finds the element of a set that is stored under step, unless step is a position too.
func (n *Node) PositionOfHash(step string) (int, bool) {
	if n.kind != list || n.find(step) >= 0 {
		return 0, false
	}
	i := slices.IndexFunc(n.children, func(child *Node) bool { return child.key == step })
	return i, i >= 0
}
