package tfrun

import (
	"fmt"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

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
