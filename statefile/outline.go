package statefile

import (
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/flatmap"
)

// large is the size in bytes from which a value is indexed. A smaller one is read again for each path.
const large = 8 << 10

// outline is an object's attributes, ready for following many paths.
type outline struct {
	of   jsonspan.Value // the object's text
	root part
	tree *flatmap.Node // nil unless they are flat
}

// outline remembers its result for a large object. Objects are copied, so it is their entry that keeps it.
func (o *Object) outline() outline {
	if len(o.attributes) < large {
		return o.newOutline()
	}
	last := o.entry.lastOutline.Load()
	if last == nil || &last.of[0] != &o.text[0] {
		last = new(o.newOutline())
		o.entry.lastOutline.Store(last)
	}
	return *last
}

func (o *Object) newOutline() outline {
	if !o.flat {
		return outline{of: o.text, root: newPart(jsonspan.Value(o.Attributes()))}
	}
	tree := flatmap.Parse(o.flatAttributes())
	return outline{of: o.text, root: newPart(tree.JSON()), tree: tree}
}

// part is a value within attributes. It is safe for concurrent use.
type part struct {
	jsonspan.Value
	// contents is nil unless the value is a large container.
	contents func() contents
}

type contents struct {
	members  map[string]part
	elements []part
}

func newPart(value jsonspan.Value) part {
	if len(value) < large || value.Kind() < jsonspan.Array {
		return part{Value: value}
	}
	return part{value, sync.OnceValue(func() contents { return contentsOf(value) })}
}

func contentsOf(value jsonspan.Value) contents {
	c := contents{members: map[string]part{}}
	for name, member := range value.Members() {
		c.members[name] = newPart(member)
	}
	for element := range value.Elements() {
		c.elements = append(c.elements, newPart(element))
	}
	return c
}

func (p part) member(name string) part {
	if p.contents == nil {
		return part{Value: p.Key(name)}
	}
	return p.contents().members[name]
}

func (p part) element(position int) part {
	if p.contents == nil {
		return part{Value: p.Index(position)}
	}
	elements := p.contents().elements
	if position >= len(elements) {
		return part{}
	}
	return elements[position]
}

func (p part) countMembers() int {
	if p.contents == nil {
		return len(p.SortedMembers())
	}
	return len(p.contents().members)
}
