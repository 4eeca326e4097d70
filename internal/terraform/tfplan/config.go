package tfplan

import (
	"fmt"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func referencesOf(expr *tfjson.Expression) []string {
	if expr == nil || expr.ExpressionData == nil {
		return nil
	}
	references := slices.Clone(expr.References)
	for _, block := range expr.NestedBlocks {
		for _, inner := range block {
			references = append(references, referencesOf(inner)...)
		}
	}
	return references
}

// Call returns the block that calls a module. The root module, and one that is not configured, get one with no arguments.
func (p *Plan) Call(steps []statefile.ModuleStep) *tfjson.ModuleCall {
	call := &tfjson.ModuleCall{}
	if p.JSON != nil && p.JSON.Config != nil {
		call.Module = p.JSON.Config.RootModule
	}
	for _, step := range steps {
		if call != nil && call.Module != nil {
			call = call.Module.ModuleCalls[step.Name]
		}
	}
	if call == nil || call.Module == nil {
		return &tfjson.ModuleCall{Module: &tfjson.ConfigModule{}}
	}
	return call
}

// DefaultedVariables names the root module's variables that have their default value in this plan.
func (p *Plan) DefaultedVariables() (names []string) {
	for name, declared := range p.Call(nil).Module.Variables {
		given := p.JSON.Variables[name]
		// The two are decoded differently, so only their text compares.
		if given == nil || fmt.Sprint(given.Value) == fmt.Sprint(declared.Default) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Block returns addr's block, or nil.
func (p *Plan) Block(addr statefile.Addr) *tfjson.ConfigResource {
	for _, block := range p.Call(addr.Module.Steps()).Module.Resources {
		if block != nil && block.Name == addr.Name && block.Type == addr.Type && string(block.Mode) == string(addr.Mode) {
			return block
		}
	}
	return nil
}

// OutputReferences lists what the expression of a root module's output refers to.
func (p *Plan) OutputReferences(name string) []string {
	output := p.Call(nil).Module.Outputs[name]
	if output == nil {
		return nil
	}
	return referencesOf(output.Expression)
}

// ArgumentReferences lists what the argument that sets an attribute path of addr refers to.
func (p *Plan) ArgumentReferences(addr statefile.Addr, path string) []string {
	block := p.Block(addr)
	steps, err := statefile.ParsePath(path)
	if block == nil || err != nil || len(steps) == 0 {
		return nil
	}
	argument, _ := steps[0].Text()
	return referencesOf(block.Expressions[argument])
}

// MayDrawOn reports whether some planned change uses a value of a resource, which is named without keys.
func (p *Plan) MayDrawOn(resource statefile.Addr) bool {
	if !p.madeSince("1.2.0") {
		return true // Older plans do not say.
	}
	return slices.ContainsFunc(p.JSON.RelevantAttributes, func(used tfjson.ResourceAttribute) bool {
		addr, err := statefile.ParseAddr(used.Resource)
		return err != nil || addr.Config() == resource
	})
}
