package planmatch

import (
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// call returns the module call at path. The root module gets one with no arguments.
func (r reading) call(path []string) *tfjson.ModuleCall {
	call := &tfjson.ModuleCall{}
	if r.config != nil {
		call.Module = r.config.RootModule
	}
	for _, name := range path {
		if call.Module == nil || call.Module.ModuleCalls[name] == nil {
			call = &tfjson.ModuleCall{}
			break
		}
		call = call.Module.ModuleCalls[name]
	}
	if call.Module == nil {
		return &tfjson.ModuleCall{Module: &tfjson.ConfigModule{}}
	}
	return call
}

// resource returns addr's block, or an empty one.
func (r reading) resource(path []string, addr statefile.Addr) *tfjson.ConfigResource {
	for _, block := range r.call(path).Module.Resources {
		if block.Mode == tfjson.ManagedResourceMode && block.Type == addr.Type && block.Name == addr.Name {
			return block
		}
	}
	return &tfjson.ConfigResource{}
}

// sources returns the resource blocks that an argument of block draws on, through variables,
// outputs and for_each. A plan does not give the expressions of locals, so the trail ends at one.
func (r reading) sources(path []string, block *tfjson.ConfigResource, argument *tfjson.Expression) (found []statefile.Addr) {
	seen := map[*tfjson.Expression]bool{}
	var follow func(path []string, e, each *tfjson.Expression)
	follow = func(path []string, e, each *tfjson.Expression) {
		if e == nil || e.ExpressionData == nil || seen[e] {
			return
		}
		seen[e] = true
		for _, reference := range e.References {
			steps := strings.Split(withoutKeys(reference), ".")
			switch {
			case len(steps) < 2:
			case steps[0] == "each":
				follow(path, each, nil)
			case steps[0] == "var" && len(path) > 0:
				call := r.call(path)
				follow(path[:len(path)-1], call.Expressions[steps[1]], call.ForEachExpression)
			case steps[0] == "module" && len(steps) > 2:
				inner := append(slices.Clone(path), steps[1])
				if output := r.call(inner).Module.Outputs[steps[2]]; output != nil {
					follow(inner, output.Expression, nil)
				}
			default:
				addr := statefile.Addr{Mode: statefile.Managed, Type: steps[0], Name: steps[1]}
				for _, name := range path {
					addr.Module = addr.Module.Child(name, statefile.Key{})
				}
				found = append(found, addr)
			}
		}
	}
	follow(path, argument, block.ForEachExpression)
	return found
}

func withoutKeys(reference string) string {
	before, rest, keyed := strings.Cut(reference, "[")
	if !keyed {
		return reference
	}
	_, after, _ := strings.Cut(rest, "]")
	return before + withoutKeys(after)
}
