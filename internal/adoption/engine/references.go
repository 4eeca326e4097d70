package engine

import (
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

var instanceKey = lazy.Regexp(`\[(\d+|"(\\.|[^"\\])*")\]`)

// unkeyed spells an address or a reference as a state spells a dependency.
func unkeyed(address string) string { return instanceKey().ReplaceAllString(address, "") }

// argumentOf is the first step of an attribute path.
func argumentOf(path string) string {
	if i := strings.IndexAny(path, ".["); i >= 0 {
		return path[:i]
	}
	return path
}

// directReferences lists, by argument, what a resource's block names, as seen from the root module.
func directReferences(config *tfjson.Config, addr statefile.Addr) map[string][]string {
	if config == nil || config.RootModule == nil {
		return nil
	}
	module := config.RootModule
	names := moduleNames(addr)
	for _, name := range names {
		call := module.ModuleCalls[name]
		if call == nil || call.Module == nil {
			return nil
		}
		module = call.Module
	}
	references := map[string][]string{}
	for _, resource := range module.Resources {
		if resource.Address != addr.Type+"."+addr.Name {
			continue
		}
		for argument, expression := range resource.Expressions {
			for _, reference := range referencesIn(expression) {
				references[argument] = append(references[argument], modulePrefix(names)+unkeyed(reference))
			}
		}
	}
	return references
}

func referencesIn(expression *tfjson.Expression) (references []string) {
	if expression == nil || expression.ExpressionData == nil {
		return nil
	}
	for _, block := range expression.NestedBlocks {
		for _, nested := range block {
			references = append(references, referencesIn(nested)...)
		}
	}
	return append(references, expression.References...)
}
