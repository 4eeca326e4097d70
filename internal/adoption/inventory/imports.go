package inventory

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// functions are those that Terraform takes unchanged from go-cty.
var functions = map[string]function.Function{
	"toset":  stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
	"tolist": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
	"tomap":  stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
	"concat": stdlib.ConcatFunc, "flatten": stdlib.FlattenFunc, "format": stdlib.FormatFunc, "join": stdlib.JoinFunc,
	"keys": stdlib.KeysFunc, "lower": stdlib.LowerFunc, "merge": stdlib.MergeFunc, "split": stdlib.SplitFunc,
	"upper": stdlib.UpperFunc, "values": stdlib.ValuesFunc,
}

func (l *list) readImports(text []byte) error {
	file, diags := tffile.ParseNative(l.Name, text)
	if diags.HasErrors() {
		for _, d := range diags {
			l.Problem(d.Subject.Start.Line, errors.New(d.Summary))
		}
		return nil
	}
	blocks := file.Body.(*hclsyntax.Body).Blocks
	scope := localScope(blocks)
	found := false
	for _, block := range blocks {
		if block.Type != "import" {
			continue
		}
		found = true
		if err := l.readImport(block, scope); err != nil {
			l.Problem(block.TypeRange.Start.Line, err)
		}
	}
	if !found {
		return fmt.Errorf("%s holds no import blocks", l.Name)
	}
	return nil
}

func (l *list) readImport(block *hclsyntax.Block, scope *hcl.EvalContext) error {
	attrs := block.Body.Attributes
	scopes := []*hcl.EvalContext{scope}
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		if !slices.Contains([]string{"to", "id", "identity", "provider", "for_each"}, name) {
			return fmt.Errorf("an import block has no argument %q", name)
		}
	}
	if attrs["to"] == nil {
		return errors.New(`the import block has no "to"`)
	}
	if attrs["for_each"] != nil {
		items, err := evaluate("for_each", attrs["for_each"].Expr, scope)
		if err != nil {
			return err
		}
		if !items.CanIterateElements() {
			return errors.New("for_each must be a map, a set or a list")
		}
		scopes = nil
		for key, value := range items.Elements() {
			inner := scope.NewChild()
			inner.Variables = map[string]cty.Value{"each": cty.ObjectVal(map[string]cty.Value{"key": key, "value": value})}
			scopes = append(scopes, inner)
		}
	}
	for _, scope := range scopes {
		row, err := importRow(attrs, scope)
		if err != nil {
			return err
		}
		l.add(block.TypeRange.Start.Line, row)
	}
	return nil
}

func importRow(attrs hclsyntax.Attributes, scope *hcl.EvalContext) (row Row, err error) {
	if row.Address, err = reference("to", attrs["to"].Expr, scope); err != nil {
		return row, err
	}
	if attr := attrs["provider"]; attr != nil {
		if row.Provider, err = reference("provider", attr.Expr, scope); err != nil {
			return row, err
		}
	}
	if attr := attrs["id"]; attr != nil {
		v, err := evaluate("id", attr.Expr, scope)
		if err != nil {
			return row, err
		}
		if v, err = convert.Convert(v, cty.String); err != nil {
			return row, errors.New("id must be a string")
		}
		row.ID = v.AsString()
	}
	if attr := attrs["identity"]; attr != nil {
		v, err := evaluate("identity", attr.Expr, scope)
		if err != nil {
			return row, err
		}
		row.Identity, err = ctyjson.SimpleJSONValue{Value: v}.MarshalJSON()
		return row, err
	}
	return row, nil
}

// reference spells an address, with its keys evaluated.
func reference(argument string, expr hcl.Expression, scope *hcl.EvalContext) (text string, err error) {
	var steps hcl.Traversal
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		steps = e.Traversal
	case *hclsyntax.RelativeTraversalExpr:
		steps = e.Traversal
		text, err = reference(argument, e.Source, scope)
	case *hclsyntax.IndexExpr:
		var key cty.Value
		if key, err = evaluate("the key in "+argument, e.Key, scope); err == nil {
			steps = hcl.Traversal{hcl.TraverseIndex{Key: key}}
			text, err = reference(argument, e.Collection, scope)
		}
	default:
		err = fmt.Errorf("%s must be an address, without quotes", argument)
	}
	if err != nil {
		return "", err
	}
	for _, step := range steps {
		switch s := step.(type) {
		case hcl.TraverseRoot:
			text += s.Name
		case hcl.TraverseAttr:
			text += "." + s.Name
		case hcl.TraverseIndex:
			switch s.Key.Type() {
			case cty.String:
				text += "[" + tfconfig.Quote(s.Key.AsString()) + "]"
			case cty.Number:
				text += "[" + s.Key.AsBigFloat().Text('f', -1) + "]"
			default:
				return "", fmt.Errorf("the key in %s must be a string or a number", argument)
			}
		}
	}
	return text, nil
}

func evaluate(what string, expr hcl.Expression, scope *hcl.EvalContext) (cty.Value, error) {
	v, diags := expr.Value(scope)
	if !diags.HasErrors() && !v.IsNull() && v.IsWhollyKnown() {
		return v, nil
	}
	cause := "it is null"
	if diags.HasErrors() {
		cause = strings.TrimSuffix(diags[0].Detail, ".")
	}
	for _, used := range expr.Variables() {
		used = used[:min(len(used), 2)]
		if _, diags := used.TraverseAbs(scope); diags.HasErrors() {
			name, _ := reference(what, &hclsyntax.ScopeTraversalExpr{Traversal: used}, scope)
			cause = "it uses " + name
			break
		}
	}
	return v, fmt.Errorf("%s cannot be evaluated from this file alone (%s); write it with literal values or this file's literal locals", what, cause)
}
