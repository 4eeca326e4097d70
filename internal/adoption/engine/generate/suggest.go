package generate

import (
	"encoding/json"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Suggest writes the lines that would make a block agree with the object on the
// named arguments, in the native syntax or as members of a .tf.json block.
func Suggest(node *schema.Node, object attr.Object, names []string, substitute Substitute, asJSON bool) string {
	d := &Draft{schema: node, real: object}
	args := attr.Object{}
	removals := ""
	for _, name := range names {
		v := d.copyOf(attr.Top(name), object[name], structure)
		if field := node.Fields[name]; v == nil || (field.Elem != nil && attr.Size(v) == 0 && (field.Block || !field.Computed)) {
			removals += "# remove " + name + "\n"
		} else {
			args[name] = v
		}
	}
	if !asJSON {
		return string(tfconfig.Render(renderer{schema: node, substitute: substitute}.body(nil, args))) + removals
	}
	members := attr.Map(args, nil, func(path statefile.Path, leaf any) any {
		if expr, ok := substitute(path, leaf); ok {
			return string(expr)
		} else if text, ok := leaf.(string); ok {
			return tfconfig.EscapeTemplate(text)
		}
		return leaf
	})
	text, _ := json.MarshalIndent(members, "", "  ") // It holds only decoded JSON.
	return string(text) + "\n" + removals
}
