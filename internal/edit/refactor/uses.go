package refactor

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// This file finds which attributes a reference reads of each instance, so that no more than those cross to another module.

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

// wholeIn returns the reference that an expression consists of, if that names a block and nothing in it.
func wholeIn(expr hclsyntax.Expression, byEnd map[int]*reference) *reference {
	if _, isName := expr.(*hclsyntax.ScopeTraversalExpr); !isName {
		return nil
	}
	return byEnd[expr.Range().End.Byte]
}

// noteUses recognises length(a.b), keys(a.b), values(a.b)[*].id and a for expression over a.b.
func noteUses(node hclsyntax.Node, byEnd map[int]*reference) {
	var r *reference
	uses := []string{}
	switch node := node.(type) {
	case *hclsyntax.FunctionCallExpr:
		if len(node.Args) == 1 && (node.Name == "length" || node.Name == "keys") {
			r = wholeIn(node.Args[0], byEnd)
		}
	case *hclsyntax.SplatExpr:
		call, isCall := node.Source.(*hclsyntax.FunctionCallExpr)
		each, isPlain := node.Each.(*hclsyntax.RelativeTraversalExpr)
		if isCall && isPlain && call.Name == "values" && len(call.Args) == 1 && each.Source == hclsyntax.Expression(node.Item) {
			r = wholeIn(call.Args[0], byEnd)
			uses = append(uses, nameOf(each.Traversal[0]))
		}
	case *hclsyntax.ForExpr:
		r = wholeIn(node.CollExpr, byEnd)
		for _, part := range []hclsyntax.Expression{node.KeyExpr, node.ValExpr, node.CondExpr} {
			if part != nil {
				uses = append(uses, attributesOf(node.ValVar, part)...)
			}
		}
	}
	if r != nil && !slices.Contains(uses, "") {
		r.uses = uses
	}
}

// attributesOf lists those that an expression takes of a variable, with "" where it takes anything else.
func attributesOf(variable string, expr hclsyntax.Expression) (names []string) {
	for _, traversal := range expr.Variables() {
		if traversal.RootName() == variable {
			names = append(names, firstName(traversal[1:]))
		}
	}
	return names
}

func firstName(steps hcl.Traversal) string {
	if len(steps) == 0 {
		return ""
	}
	return nameOf(steps[0])
}

// noteUsesOfEach recognises for_each = a.b.
func (b *block) noteUsesOfEach() {
	forEach := b.argument("for_each")
	if forEach == nil {
		return
	}
	uses := []string{}
	for _, r := range b.references {
		if r.key == "each.value" {
			uses = append(uses, firstName(r.steps))
		}
	}
	for _, r := range b.references {
		if r.at == spanOf(forEach.Expr.Range()) && !slices.Contains(uses, "") {
			r.uses = uses
		}
	}
}
