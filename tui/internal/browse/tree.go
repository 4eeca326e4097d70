package browse

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// OutputPrefix starts the address of an output.
const OutputPrefix = "output."

type kind uint8

const (
	objectNode   kind = iota
	resourceNode      // one with keyed instances
	moduleNode        // a module instance, or a call that holds its keyed instances
	outputNode
)

// node is a row of the tree.
type node struct {
	parent   *node
	children []*node
	object   *statefile.Object // its own, or the first within it
	output   *statefile.Output
	module   statefile.Module
	objects  int32
	kind     kind
	deposed  bool

	// Jobs read only the fields above. These belong to the program's goroutine.
	open, marked bool
	own, within  signs
	markedWithin int32
}

// place names a node in any version of the state.
type place struct {
	kind   kind
	ref    statefile.Ref
	output string
}

func (n *node) place() place {
	switch n.kind {
	case objectNode:
		return place{ref: n.object.Ref()}
	case resourceNode:
		return place{kind: n.kind, ref: statefile.Ref{Addr: n.object.Addr().Resource()}}
	case moduleNode:
		return place{kind: n.kind, ref: statefile.Ref{Addr: statefile.Addr{Module: n.module}}}
	}
	return place{kind: n.kind, output: n.output.Name}
}

// address is what a command takes, which for a deposed object is its instance's.
func (n *node) address() string {
	switch n.kind {
	case objectNode:
		return n.object.Addr().String()
	case outputNode:
		return OutputPrefix + n.output.Name
	}
	return n.place().ref.Addr.String()
}

// name is the address, and tells a deposed object from the current one.
func (n *node) name() string {
	if n.deposed {
		return n.object.Ref().String()
	}
	return n.address()
}

// label is what the name adds to its parent's.
func (n *node) label() string {
	label := strings.TrimPrefix(strings.TrimPrefix(n.address(), n.parent.address()), ".")
	if n.deposed {
		return label + " deposed " + n.object.Ref().Deposed
	}
	return cmp.Or(label, "(no key)")
}

// walk visits what lies within n in the order of the rows, and goes into a node if visit returns true.
func (n *node) walk(visit func(*node) bool) {
	for _, child := range n.children {
		if visit(child) {
			child.walk(visit)
		}
	}
}

func (n *node) add(child *node) *node {
	child.parent, n.children = n, append(n.children, child)
	return child
}

type tree struct {
	state   *statefile.State
	root    *node
	size    int
	modules map[statefile.Module]*node
	outputs map[string]*node
	// These are slow the first time, so only jobs call them.
	graph func() *graph
	names func() []named
}

func newTree(state *statefile.State) *tree {
	t := &tree{state: state, root: &node{kind: moduleNode, open: true}, outputs: map[string]*node{}}
	t.modules = map[statefile.Module]*node{"": t.root}
	for rest := state.Objects(); len(rest) > 0; {
		resource := rest[0].Addr().Resource()
		end := 1
		for end < len(rest) && rest[end].Addr().Resource() == resource {
			end++
		}
		t.addResource(rest[:end])
		rest = rest[end:]
	}
	for _, module := range t.modules {
		// Objects come by depth, which puts a module that only calls others after its siblings.
		first, _ := slices.BinarySearchFunc(module.children, moduleNode, func(n *node, k kind) int { return cmp.Compare(n.kind, k) })
		slices.SortFunc(module.children[first:], func(a, b *node) int {
			return statefile.Addr{Module: a.module}.Compare(statefile.Addr{Module: b.module})
		})
	}
	for _, output := range state.Outputs() {
		t.outputs[output.Name] = t.root.add(&node{kind: outputNode, output: &output})
	}
	t.root.walk(func(*node) bool { t.size++; return true })
	t.graph = sync.OnceValue(func() *graph { return newGraph(t) })
	t.names = sync.OnceValue(func() []named { return namesOf(t) })
	go t.names() // so that the first search need not wait
	return t
}

func (t *tree) addResource(objects []*statefile.Object) {
	parent := t.module(objects[0])
	if slices.ContainsFunc(objects, func(o *statefile.Object) bool { return !o.Addr().Key.IsZero() }) {
		parent = parent.add(&node{kind: resourceNode, object: objects[0], children: make([]*node, 0, len(objects))})
	}
	nodes := make([]node, len(objects))
	for i, o := range objects {
		nodes[i].object = o
		nodes[i].deposed = o.Ref().Deposed != ""
		parent.add(&nodes[i])
	}
	for ; parent != nil; parent = parent.parent {
		parent.objects += int32(len(objects))
	}
}

// module returns the node of o's module, and makes those on the way to it.
func (t *tree) module(o *statefile.Object) *node {
	if known := t.modules[o.Addr().Module]; known != nil {
		return known
	}
	at := t.root
	for _, step := range o.Addr().Module.Steps() {
		for _, module := range []statefile.Module{at.module.Child(step.Name, statefile.Key{}), at.module.Child(step.Name, step.Key)} {
			if t.modules[module] == nil {
				t.modules[module] = at.add(&node{kind: moduleNode, module: module, object: o})
			}
			at = t.modules[module]
		}
	}
	return at
}

// nearest returns the node at p or, failing that, the closest around it, which may be the root.
func (t *tree) nearest(p place) *node {
	if p.kind == outputNode {
		return cmp.Or(t.outputs[p.output], t.root)
	}
	at := t.modules[p.ref.Addr.Module]
	if at == nil {
		at = t.root
		for _, step := range p.ref.Addr.Module.Steps() {
			next := t.modules[at.module.Child(step.Name, step.Key)]
			if next == nil {
				return cmp.Or(t.modules[at.module.Child(step.Name, statefile.Key{})], at)
			}
			at = next
		}
	}
	if p.kind == moduleNode {
		return at
	}
	if resource := at.child(statefile.Ref{Addr: p.ref.Addr.Resource()}); resource != nil && resource.kind == resourceNode {
		at = resource
		if p.kind == resourceNode {
			return at
		}
	}
	return cmp.Or(at.child(p.ref), at)
}

func (n *node) child(ref statefile.Ref) *node {
	i, found := slices.BinarySearchFunc(n.children, ref, func(child *node, ref statefile.Ref) int {
		if child.kind >= moduleNode {
			return 1
		}
		return child.place().ref.Compare(ref)
	})
	if !found {
		return nil
	}
	return n.children[i]
}

// find returns the node at p, or nil.
func (t *tree) find(p place) *node {
	if n := t.nearest(p); n != t.root && n.place().ref == p.ref {
		return n
	}
	return nil
}

// rows appends the nodes that no fold hides.
func (t *tree) rows(rows []*node) []*node {
	rows = slices.Grow(rows, t.size) // Growing by steps would make unfolding wait on the collector.
	t.root.walk(func(n *node) bool {
		rows = append(rows, n)
		return n.open
	})
	return rows
}

func (t *tree) setOpen(open bool) {
	t.root.walk(func(n *node) bool {
		n.open = open && len(n.children) > 0
		return true
	})
}
