package generate

import (
	"cmp"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Substitute may return an expression to write in place of a value, such as a
// variable for a secret. It sees each value before those inside it.
type Substitute func(path statefile.Path, v any) (tfconfig.Expr, bool)

// Block renders the draft's body. The caller adds the header.
func (d *Draft) Block(substitute Substitute) tfconfig.Block { return d.BlockWith(substitute, nil) }

// BlockWith is Block, but asks asBlocks of each list of objects that Terraform
// would also take as nested blocks, in which form its unset fields can be left out.
func (d *Draft) BlockWith(substitute Substitute, asBlocks func(statefile.Path, any) bool) tfconfig.Block {
	if !takesBlocksForLists(d.schema) {
		asBlocks = nil
	}
	r := renderer{d.schema, func(path statefile.Path, v any) (tfconfig.Expr, bool) {
		if d.standsIn(path) {
			return "", false
		}
		return substitute(path, v)
	}, d.Placeholders(), asBlocks}
	block := r.body(nil, d.args)
	if len(d.ignored) == 0 {
		return block
	}
	ignore := tfconfig.Attr{Name: "ignore_changes"}
	var paths []any
	for _, note := range d.ignored {
		paths = append(paths, tfconfig.Expr(d.traversal(note.Path)))
		ignore.Comments = append(ignore.Comments, d.traversal(note.Path)+": "+note.Reason+".")
	}
	ignore.Value = paths
	block.Blocks = append(block.Blocks, tfconfig.Block{Type: "lifecycle", Attrs: []tfconfig.Attr{ignore}})
	return block
}

// traversal writes a path with its map keys in brackets, as ignore_changes wants them.
func (d *Draft) traversal(path statefile.Path) string {
	text := path[:1].String()
	for i := 1; i < len(path); i++ {
		switch step := path[i]; {
		case attr.IsIndex(step):
			text += path[i : i+1].String()
		case d.schema.At(path[:i]).Kind == schema.Object:
			text += "." + attr.Name(step)
		default:
			text += "[" + tfconfig.Quote(attr.Name(step)) + "]"
		}
	}
	return text
}

type renderer struct {
	schema       *schema.Node
	substitute   Substitute
	placeholders []statefile.Path
	asBlocks     func(statefile.Path, any) bool // may be nil
}

// takesBlocksForLists reports whether the type has only the shapes that the
// older SDK can declare. For no other does Terraform read blocks as a list of objects.
func takesBlocksForLists(object *schema.Node) bool {
	for _, field := range object.Fields {
		inner := cmp.Or(field.Elem, field)
		switch {
		case inner.Kind == schema.Dynamic, field.Kind == schema.Map && inner.Elem != nil:
			return false
		case inner.Kind != schema.Object:
		case !field.Block && !listOfObjects(field), !takesBlocksForLists(inner):
			return false
		}
	}
	return true
}

func listOfObjects(node *schema.Node) bool {
	return (node.Kind == schema.List || node.Kind == schema.Set) && node.Elem.Plain
}

func (r renderer) nested(path statefile.Path, v any) bool {
	node := r.schema.At(path)
	return node.Block || (r.asBlocks != nil && listOfObjects(node) && !attr.Empty(v) &&
		!attr.OverlapsAny(r.placeholders, path) && r.asBlocks(path, v))
}

func (r renderer) body(at statefile.Path, args attr.Object) tfconfig.Block {
	var block tfconfig.Block
	var tall []tfconfig.Attr // Collections read best after the one-line arguments.
	for _, name := range attr.Keys(args) {
		path := attr.Member(at, name)
		v := args[name]
		if _, isList := v.([]any); isList && attr.Size(v) == 0 && r.schema.At(at).Plain {
			continue
		}
		if r.nested(path, v) {
			block.Blocks = append(block.Blocks, r.blocks(path, v)...)
			continue
		}
		argument := tfconfig.Attr{Name: name, Value: r.expression(path, v)}
		if attr.OverlapsAny(r.placeholders, path) {
			argument.Comments = []string{"PLACEHOLDER: set the real value before this object is ever created again."}
		}
		expr, _ := argument.Value.(tfconfig.Expr)
		if _, isObject := argument.Value.(attr.Object); isObject || strings.Contains(string(expr), "\n") {
			tall = append(tall, argument)
		} else if v != nil {
			block.Attrs = append(block.Attrs, argument)
		}
	}
	block.Attrs = append(block.Attrs, tall...)
	return block
}

func (r renderer) blocks(path statefile.Path, v any) []tfconfig.Block {
	var blocks []tfconfig.Block
	add := func(at statefile.Path, item any, labels ...string) {
		if args, ok := item.(attr.Object); ok {
			block := r.body(at, args)
			block.Type = attr.LastName(path)
			block.Labels = labels
			blocks = append(blocks, block)
		}
	}
	if list, ok := v.([]any); ok {
		for i, item := range list {
			add(attr.Element(path, i), item)
		}
	} else if labelled, ok := v.(attr.Object); ok && r.schema.At(path).Kind == schema.Map {
		for _, label := range attr.Keys(labelled) {
			add(attr.Member(path, label), labelled[label], label)
		}
	} else {
		add(path, v)
	}
	return blocks
}

func (r renderer) expression(path statefile.Path, v any) any {
	if expr, ok := r.substitute(path, v); ok {
		return expr
	}
	switch v := v.(type) {
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = r.expression(attr.Element(path, i), item)
		}
		return list
	case attr.Object:
		object := attr.Object{}
		if node := r.schema.At(path); node != nil && node.Plain {
			for name := range node.Fields {
				object[name] = nil
			}
		}
		for _, key := range attr.Keys(v) {
			object[key] = r.expression(attr.Member(path, key), v[key])
		}
		return object
	}
	return v
}
