package refactor

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

// value is the least part of a block that a reference needs, to be passed to another module.
type value struct {
	// name suits a variable or an output. expr gives it in the module that has the block.
	name, expr string
	// replaces is the text that the passed value stands in for. dropped, which may be empty, goes too.
	replaces, dropped span
	isEphemeral       bool
}

// value takes the block that the reference names, and the key that this has from now on.
func (r *reference) value(target *block, key string) value {
	kind, name, _ := strings.Cut(key, ".")
	if kind != "var" && kind != "local" && kind != "module" {
		name = strings.ReplaceAll(strings.TrimPrefix(key, "data."), ".", "_")
	}
	v := value{name: name, expr: key, replaces: r.at}
	v.isEphemeral = kind == "ephemeral" || (kind == "var" && target.argument("ephemeral") != nil)
	switch {
	case kind == "var" || kind == "local":
	case r.attribute != "" && target.argument("count") != nil:
		v.name += "_" + r.attribute
		v.expr += "[*]." + r.attribute
		v.dropped = r.attributeAt
	case r.attribute != "" && target.argument("for_each") != nil:
		v.name += "_" + r.attribute
		v.expr = "{ for key, item in " + key + " : key => item." + r.attribute + " }"
		v.dropped = r.attributeAt
	case r.uses != nil && target.argument("count") != nil:
		v.expr = "[for item in " + key + " : " + projection(r.uses) + "]"
	case r.uses != nil && target.argument("for_each") != nil:
		v.expr = "{ for key, item in " + key + " : key => " + projection(r.uses) + " }"
	case len(r.steps) > 0 && nameOf(r.steps[0]) != "":
		steps := r.steps
		if r.guarded {
			steps = steps[:1]
		}
		for _, step := range steps {
			if nameOf(step) != "" {
				v.name += "_" + nameOf(step)
			}
			v.replaces.end = step.SourceRange().End.Byte
		}
		v.expr += r.owner.file.text(span{r.at.end, v.replaces.end})
	}
	return v
}

// marks are the arguments that its variable or output must have.
func (v value) marks() []tfconfig.Attr {
	if !v.isEphemeral {
		return nil
	}
	return []tfconfig.Attr{{Name: "ephemeral", Value: true}}
}

func (v value) splices(passed string) []splice {
	splices := []splice{{v.replaces, passed}}
	if v.dropped != (span{}) {
		splices = append(splices, splice{v.dropped, ""})
	}
	return splices
}

// operand is the text of an argument's expression, fit to stand inside another.
func (b *block) operand(argument *hclsyntax.Attribute) string {
	text := b.file.text(spanOf(argument.Expr.Range()))
	switch argument.Expr.(type) {
	case *hclsyntax.ScopeTraversalExpr, *hclsyntax.LiteralValueExpr, *hclsyntax.FunctionCallExpr:
		return text
	}
	if strings.HasPrefix(text, "<<") {
		return "(" + text + "\n)"
	}
	if strings.HasPrefix(text, `"`) && strings.Count(text, `"`) == 2 && strings.HasSuffix(text, `"`) {
		return text
	}
	return "(" + text + ")"
}

func projection(attributes []string) string {
	var members []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(attributes))) {
		members = append(members, name+" = item."+name)
	}
	return "{ " + strings.Join(members, ", ") + " }"
}
