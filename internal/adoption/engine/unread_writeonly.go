package engine

import (
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// body is the arguments of one block, as a plan lists them.
type body = map[string]*tfjson.Expression

// checkWriteOnly doubts each write-only argument that the user's block sets. No plan or state has its value.
func (o *object) checkWriteOnly(block *tfjson.ConfigResource, planned any) {
	if o.generated() || block == nil {
		return
	}
	for _, path := range writeOnlyIn(o.schema, nil, planned, []body{block.Expressions}) {
		o.unreadValues = append(o.unreadValues, unreadValue{path, riskWriteOnly})
	}
}

// writeOnlyIn lists the write-only arguments that are set within a planned value. The bodies are the blocks that
// may have given that value. A plan lists none for a dynamic block or a nested attribute.
func writeOnlyIn(node *schema.Node, at statefile.Path, planned any, bodies []body) (paths []statefile.Path) {
	if node.Elem != nil {
		hasDynamic := attr.Size(planned) > len(bodies)
		for _, step := range attr.Steps(planned) {
			found := writeOnlyIn(node.Elem, attr.Below(at, step), attr.Child(planned, step), bodies)
			if len(found) == 0 && hasDynamic {
				found = writeOnlyIn(node.Elem, attr.Below(at, step), attr.Child(planned, step), nil)
			}
			paths = append(paths, found...)
		}
		return paths
	}
	values, isObject := planned.(attr.Object)
	if !isObject {
		return nil
	}
	for _, name := range attr.Keys(node.Fields) {
		field := node.Fields[name]
		path := attr.Member(at, name)
		if !field.WriteOnly {
			paths = append(paths, writeOnlyIn(field, path, values[name], nestedBodies(bodies, name))...)
		} else if setsWriteOnly(node, name, values, bodies) {
			paths = append(paths, path)
		}
	}
	return paths
}

// setsWriteOnly goes by the argument's companions too, since a module often passes on a variable that is null.
func setsWriteOnly(node *schema.Node, name string, values attr.Object, bodies []body) bool {
	version := name + "_version"
	if len(bodies) == 0 && node.Fields[version] != nil {
		return !attr.Empty(values[version])
	}
	// The plain form and the write-only form exclude each other.
	plain := strings.TrimSuffix(name, "_wo")
	plainField := node.Fields[plain]
	if plainField != nil && !plainField.Computed && !attr.Empty(values[plain]) {
		return false
	}
	return len(bodies) == 0 || slices.ContainsFunc(bodies, func(b body) bool { return b[name] != nil })
}

func nestedBodies(bodies []body, name string) (nested []body) {
	for _, b := range bodies {
		expression := b[name]
		if expression != nil && expression.ExpressionData != nil {
			nested = append(nested, expression.NestedBlocks...)
		}
	}
	return nested
}
