package refactor

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// reference is a place where an expression names another block of its module.
type reference struct {
	key   string
	owner *block
	// argument is the name of the argument that holds it, such as depends_on.
	argument string
	// at is the text of the key. steps are the constant ones that follow.
	at    span
	steps hcl.Traversal
	// attribute is the one that it takes of each instance, as in a.b[i].id, or "". attributeAt is the text that does so.
	attribute   string
	attributeAt span
	// guarded means that it may be allowed to fail, as inside try().
	guarded bool
}

func (r *reference) String() string {
	line := 1 + strings.Count(r.owner.file.text(span{0, r.at.start}), "\n")
	return fmt.Sprintf("%s reads %s (%s line %d)", r.owner.name(), r.key, filepath.Base(r.owner.file.path), line)
}

// end is where its constant steps end.
func (r *reference) end() int {
	if len(r.steps) == 0 {
		return r.at.end
	}
	return r.steps.SourceRange().End.Byte
}

// notReferences are the arguments whose names are none of the module's blocks.
var notReferences = []string{"ignore_changes", "provider", "providers", "iterator"}

func (b *block) readReferences() {
	switch {
	case b.local != nil:
		b.readExpression(b.local)
	case b.syntax.Type != "moved" && b.syntax.Type != "removed":
		b.readBody(b.syntax)
	}
}

func (b *block) readBody(syntax *hclsyntax.Block) {
	isMeta := syntax == b.syntax || syntax.Type == "lifecycle" || syntax.Type == "dynamic" || syntax.Type == "data"
	for _, argument := range inOrder(syntax.Body.Attributes) {
		isAddress := syntax.Type == "import" && argument.Name == "to"
		if !isAddress && (!isMeta || !slices.Contains(notReferences, argument.Name)) {
			b.readExpression(argument)
		}
	}
	for _, nested := range syntax.Body.Blocks {
		b.readBody(nested)
	}
}

func (b *block) readExpression(argument *hclsyntax.Attribute) {
	byEnd := map[int]*reference{}
	for _, traversal := range argument.Expr.Variables() {
		if r := parseReference(traversal); r != nil {
			r.owner = b
			r.argument = argument.Name
			b.references = append(b.references, r)
			byEnd[r.at.end] = r
		}
	}
	if len(byEnd) == 0 {
		return
	}
	_ = hclsyntax.VisitAll(argument.Expr, func(node hclsyntax.Node) hcl.Diagnostics {
		noteAttribute(node, byEnd)
		if mayHideErrors(node) {
			for _, r := range byEnd {
				r.guarded = r.guarded || spanOf(node.Range()).contains(r.at)
			}
		}
		return nil
	})
}

// parseReference is nil for a traversal that is too short to name a block.
func parseReference(traversal hcl.Traversal) *reference {
	length := 2
	if slices.Contains([]string{"data", "ephemeral", "action", "resource"}, traversal.RootName()) {
		length = 3
	}
	names := leadingNames(traversal)
	if len(names) < length {
		return nil
	}
	r := &reference{key: strings.TrimPrefix(strings.Join(names[:length], "."), "resource."), steps: traversal[length:]}
	r.at = spanOf(traversal[:length].SourceRange())
	if len(r.steps) >= 2 && nameOf(r.steps[0]) == "" {
		r.attribute = nameOf(r.steps[1])
		r.attributeAt = spanOf(r.steps[1].SourceRange())
	}
	return r
}

func leadingNames(traversal hcl.Traversal) (names []string) {
	for _, step := range traversal {
		if nameOf(step) == "" {
			break
		}
		names = append(names, nameOf(step))
	}
	return names
}

// nameOf is "" for an index.
func nameOf(step hcl.Traverser) string {
	switch step := step.(type) {
	case hcl.TraverseRoot:
		return step.Name
	case hcl.TraverseAttr:
		return step.Name
	}
	return ""
}

// noteAttribute recognises a.b[i].id and a.b[*].id.
func noteAttribute(node hclsyntax.Node, byEnd map[int]*reference) {
	var collection hclsyntax.Expression
	var step hcl.Traverser
	var taking span
	switch node := node.(type) {
	case *hclsyntax.RelativeTraversalExpr:
		index, isIndex := node.Source.(*hclsyntax.IndexExpr)
		if !isIndex {
			return
		}
		collection = index.Collection
		step = node.Traversal[0]
		taking = spanOf(step.SourceRange())
	case *hclsyntax.SplatExpr:
		each, isPlain := node.Each.(*hclsyntax.RelativeTraversalExpr)
		if !isPlain || each.Source != hclsyntax.Expression(node.Item) {
			return
		}
		collection = node.Source
		step = each.Traversal[0]
		taking = spanOf(step.SourceRange())
		if len(each.Traversal) == 1 {
			taking.start = node.MarkerRange.Start.Byte
		}
	default:
		return
	}
	_, isName := collection.(*hclsyntax.ScopeTraversalExpr)
	if r := byEnd[collection.Range().End.Byte]; isName && r != nil {
		r.attribute = nameOf(step)
		r.attributeAt = taking
	}
}

func mayHideErrors(node hclsyntax.Node) bool {
	switch node := node.(type) {
	case *hclsyntax.FunctionCallExpr:
		return node.Name == "try" || node.Name == "can"
	case *hclsyntax.ConditionalExpr:
		return true
	}
	return false
}

// value is the least part of a block that a reference needs, to be passed to another module.
type value struct {
	// name suits a variable or an output. expr gives it in the module that has the block.
	name, expr string
	// replaces is the text that the passed value stands in for. dropped, which may be empty, goes too.
	replaces, dropped span
}

// value takes the block that the reference names, and the key that this has from now on.
func (r *reference) value(target *block, key string) value {
	kind, name, _ := strings.Cut(key, ".")
	if kind != "var" && kind != "local" && kind != "module" {
		name = strings.ReplaceAll(strings.TrimPrefix(key, "data."), ".", "_")
	}
	v := value{name: name, expr: key, replaces: r.at}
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
