package refactor

import (
	"bytes"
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
	// uses are the attributes that are read of a whole resource's instances, as by a for expression. It is nil if that cannot be told.
	uses []string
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

// asElement is the text of a reference in a list, with the comma after it.
func (r *reference) asElement() span {
	rest := r.owner.file.src[r.end():]
	afterComma, hasComma := bytes.CutPrefix(bytes.TrimLeft(rest, " \t"), []byte(","))
	if !hasComma {
		return span{r.at.start, r.end()}
	}
	return span{r.at.start, r.end() + len(rest) - len(bytes.TrimLeft(afterComma, " \t"))}
}

// notReferences are the arguments whose names are none of the module's blocks.
var notReferences = []string{"ignore_changes", "provider", "providers", "iterator"}

func (b *block) readReferences() {
	switch {
	case b.local != nil:
		b.readExpression(b.local)
	case b.syntax.Type != "moved" && b.syntax.Type != "removed":
		b.readBody(b.syntax)
		b.noteUsesOfEach()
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
		noteUses(node, byEnd)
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

func mayHideErrors(node hclsyntax.Node) bool {
	switch node := node.(type) {
	case *hclsyntax.FunctionCallExpr:
		return node.Name == "try" || node.Name == "can"
	case *hclsyntax.ConditionalExpr:
		return true
	}
	return false
}
