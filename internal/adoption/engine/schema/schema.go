// Package schema gives a resource type's blocks, nested attributes and plain
// types one shape, so that values can be walked alongside it.
package schema

import (
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/tfschema"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Kind is the type of a Node.
type Kind int

// The kinds of Node. Everything under a Dynamic node is Dynamic.
const (
	Dynamic Kind = iota
	String
	Number
	Bool
	List
	Set
	Map
	Object
)

// Node describes one value of a resource.
type Node struct {
	Kind   Kind
	Elem   *Node            // of a List, Set or Map
	Fields map[string]*Node // of an Object

	Block bool // written as nested blocks
	Plain bool // an object type: configuration must name every field

	Required, Optional, Computed     bool
	Sensitive, WriteOnly, Deprecated bool
	// Inherited marks an argument that the provider block fills in, such as a region.
	Inherited bool
	// Credential marks a secret that the provider's schema takes for a plain value.
	Credential bool
}

// MarkCredentials makes the named fields secrets.
func (n *Node) MarkCredentials(names []string) {
	for _, name := range names {
		field := n.Fields[name]
		if field != nil {
			field.Sensitive = true
			field.Credential = true
		}
	}
}

var fromProviderBlock = lazy.Regexp(`(?i)provider.configuration|the provider \w+ is used`)

// Resource describes a resource type.
func Resource(resource *tfjson.Schema) *Node {
	root := fromBlock(resource.Block)
	// Older SDKs declare id optional, yet refuse it in configuration.
	if id := root.Fields["id"]; id != nil && id.Computed {
		id.Optional = false
	}
	return root
}

func fromBlock(block *tfjson.SchemaBlock) *Node {
	node := &Node{Kind: Object, Fields: map[string]*Node{}}
	for name, declared := range tfschema.Fields(block) {
		var field *Node
		if declared.Body != nil {
			field = nest(fromBlock(declared.Body), declared.Nesting)
		} else {
			field = fromType(declared.Type())
		}
		if attr := declared.Attribute; attr != nil {
			field.Required = attr.Required
			field.Optional = attr.Optional
			field.Computed = attr.Computed
			field.Inherited = attr.Computed && fromProviderBlock().MatchString(attr.Description)
			field.Sensitive = attr.Sensitive
			field.WriteOnly = attr.WriteOnly
			field.Deprecated = attr.Deprecated
		} else {
			required := block.NestedBlocks[name].MinItems > 0
			field.Block = true
			field.Required = required
			field.Optional = !required
			field.Deprecated = declared.Body.Deprecated
		}
		node.Fields[name] = field
	}
	return node
}

func nest(object *Node, mode tfjson.SchemaNestingMode) *Node {
	object.Optional = true
	switch mode {
	case tfjson.SchemaNestingModeList:
		return &Node{Kind: List, Elem: object}
	case tfjson.SchemaNestingModeSet:
		return &Node{Kind: Set, Elem: object}
	case tfjson.SchemaNestingModeMap:
		return &Node{Kind: Map, Elem: object}
	default:
		return object
	}
}

func fromType(t cty.Type) *Node {
	node := &Node{Optional: true}
	switch {
	case t == cty.NilType:
	case t.IsPrimitiveType():
		node.Kind = map[cty.Type]Kind{cty.String: String, cty.Number: Number, cty.Bool: Bool}[t]
	case t.IsListType():
		node.Kind = List
		node.Elem = fromType(t.ElementType())
	case t.IsSetType():
		node.Kind = Set
		node.Elem = fromType(t.ElementType())
	case t.IsMapType():
		node.Kind = Map
		node.Elem = fromType(t.ElementType())
	case t.IsObjectType():
		node.Kind = Object
		node.Plain = true
		node.Fields = map[string]*Node{}
		for name, field := range t.AttributeTypes() {
			node.Fields[name] = fromType(field)
		}
	case t.IsTupleType():
		node.Elem = &Node{Kind: String, Optional: true}
		node.Kind = List
	}
	return node
}

// Settable reports whether configuration may set the value.
func (n *Node) Settable() bool { return n.Required || n.Optional }

// Child describes the value one step down, or is nil if there can be none.
func (n *Node) Child(step statefile.Key) *Node {
	switch {
	case n == nil:
		return nil
	case n.Kind == Dynamic:
		return &Node{Optional: true}
	case n.Kind == Object && !attr.IsIndex(step):
		return n.Fields[attr.Name(step)]
	case n.Kind == Map && !attr.IsIndex(step), (n.Kind == List || n.Kind == Set) && attr.IsIndex(step):
		return n.Elem
	}
	return nil
}

// At describes the value at p, or is nil if there can be none.
func (n *Node) At(p statefile.Path) *Node {
	for _, step := range p {
		n = n.Child(step)
	}
	return n
}

// along reports whether test holds for a node on the way to p, that at p included.
func (n *Node) along(p statefile.Path, test func(*Node) bool) bool {
	for _, step := range p {
		n = n.Child(step)
		if n == nil {
			return false
		}
		if test(n) {
			return true
		}
	}
	return false
}

// SettableAt reports whether configuration may set the value at p.
func (n *Node) SettableAt(p statefile.Path) bool {
	return n.At(p) != nil && !n.along(p, func(at *Node) bool { return !at.Settable() })
}

// SensitiveAt reports whether the schema marks p, or something around it, sensitive.
func (n *Node) SensitiveAt(p statefile.Path) bool {
	return n.along(p, func(at *Node) bool { return at.Sensitive })
}

// Addressable cuts p short at the first set, whose items have no position of their own.
func (n *Node) Addressable(p statefile.Path) statefile.Path {
	for i := range p {
		if at := n.At(p[:i+1]); at != nil && at.Kind == Set {
			return p[:i+1]
		}
	}
	return p
}
