package generate

import (
	"encoding/json"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/adopt/internal/schema"
	"github.com/tfsurgeon/tfsurgeon/adopt/internal/value"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

var escapeTemplate = strings.NewReplacer("${", "$${", "%{", "%%{").Replace

// Suggest writes the lines that would make a block agree with the object on the
// named arguments, in the native syntax or as members of a .tf.json block.
func Suggest(node *schema.Node, object value.Object, names []string, substitute Substitute, asJSON bool) string {
	d, args, removals := &Draft{schema: node, real: object}, value.Object{}, ""
	for _, name := range names {
		v := d.copyOf(value.Path{}.Key(name), object[name], structure)
		if field := node.Fields[name]; v == nil || field.Elem != nil && value.Size(v) == 0 && (field.Block || !field.Computed) {
			removals += "# remove " + name + "\n"
		} else {
			args[name] = v
		}
	}
	if !asJSON {
		return string(tfconfig.Render(renderer{schema: node, substitute: substitute}.body(nil, args))) + removals
	}
	members := value.Map(args, nil, func(path value.Path, leaf any) any {
		if expr, ok := substitute(path, leaf); ok {
			return string(expr)
		} else if text, ok := leaf.(string); ok {
			return escapeTemplate(text)
		}
		return leaf
	})
	text, _ := json.MarshalIndent(members, "", "  ") // It holds only decoded JSON.
	return string(text) + "\n" + removals
}
