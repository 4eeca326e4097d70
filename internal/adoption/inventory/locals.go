package inventory

import (
	"maps"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// localScope holds the file's locals that depend on nothing outside it.
func localScope(blocks hclsyntax.Blocks) *hcl.EvalContext {
	declared := hclsyntax.Attributes{}
	for _, block := range blocks {
		if block.Type == "locals" {
			maps.Copy(declared, block.Body.Attributes)
		}
	}

	// Each local is evaluated once, when the last of those that it uses is known.
	uses := map[string][]string{}
	users := map[string][]string{}
	awaited := map[string]int{}
	var ready []string
	for name, local := range declared {
		uses[name] = localsIn(local.Expr)
		awaited[name] = len(uses[name])
		for _, used := range uses[name] {
			users[used] = append(users[used], name)
		}
		if awaited[name] == 0 {
			ready = append(ready, name)
		}
	}
	known := map[string]cty.Value{}
	for len(ready) > 0 {
		name := ready[0]
		ready = ready[1:]
		inputs := map[string]cty.Value{}
		for _, used := range uses[name] {
			inputs[used] = known[used]
		}
		value, diags := declared[name].Expr.Value(scopeOf(inputs))
		if diags.HasErrors() {
			continue
		}
		known[name] = value
		for _, user := range users[name] {
			awaited[user]--
			if awaited[user] == 0 {
				ready = append(ready, user)
			}
		}
	}
	return scopeOf(known)
}

func scopeOf(locals map[string]cty.Value) *hcl.EvalContext {
	return &hcl.EvalContext{Functions: functions, Variables: map[string]cty.Value{"local": cty.ObjectVal(locals)}}
}

// localsIn names the locals that an expression uses, once for each use.
func localsIn(expr hcl.Expression) []string {
	var names []string
	for _, traversal := range expr.Variables() {
		if traversal.RootName() != "local" || len(traversal) < 2 {
			continue
		}
		if step, isName := traversal[1].(hcl.TraverseAttr); isName {
			names = append(names, step.Name)
		}
	}
	return names
}
