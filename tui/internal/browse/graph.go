package browse

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// graph holds the recorded dependencies, by the addresses without keys that they are recorded in.
type graph struct {
	nodes, dependants map[string][]*node
}

func newGraph(t *tree) *graph {
	g := &graph{nodes: map[string][]*node{}, dependants: map[string][]*node{}}
	t.root.walk(func(n *node) bool {
		if n.kind == outputNode || (n.deposed && n.parent.child(statefile.Ref{Addr: n.object.Addr()}) != nil) {
			return false
		}
		if n.kind != moduleNode || n.module.Config() != n.parent.module.Config() {
			config := n.config()
			g.nodes[config] = append(g.nodes[config], n)
		}
		if n.kind == moduleNode {
			return true
		}
		for _, dependency := range n.dependencies() {
			g.dependants[dependency] = append(g.dependants[dependency], n)
		}
		return false
	})
	return g
}

func (n *node) config() string { return n.place().ref.Addr.Config().String() }

// dependencies are those of an object, or of all of a resource's objects.
func (n *node) dependencies() (all []string) {
	if n.kind == objectNode {
		all = n.object.Dependencies()
	}
	var previous []string
	for _, child := range n.children {
		if child.kind != objectNode {
			continue
		}
		if own := child.object.Dependencies(); !slices.Equal(own, previous) {
			all = append(all, own...)
			previous = own
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
