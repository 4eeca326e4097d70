package planmatch

import (
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// unsteady names the arguments of addr's block to which an earlier plan may have given other values from the same inputs.
func (r reading) unsteady(addr statefile.Addr, config *tfconfig.Config) (names []string) {
	path := modulePath(addr)
	block := r.resource(path, addr)
	ignored := []string(nil)
	if module, err := config.Module(path); err == nil && module.Resources[addr.Type+"."+addr.Name] != nil {
		ignored = module.Resources[addr.Type+"."+addr.Name].Ignored
	}
	for name, argument := range block.Expressions {
		if isConstant(argument) {
			continue
		}
		if r.timed || slices.Contains(ignored, name) || slices.Contains(ignored, tfconfig.IgnoreAll) {
			names = append(names, name)
		}
	}
	return names
}

func isConstant(e *tfjson.Expression) bool {
	return e != nil && e.ExpressionData != nil && e.ConstantValue != nil && e.ConstantValue != tfjson.UnknownConstantValue
}

// usesPlanTime asks of every module from path down, since a value may travel anywhere from there.
// One that cannot be read may use it.
func usesPlanTime(config *tfconfig.Config, path []string) bool {
	module, err := config.Module(path)
	return err != nil || module.UsesPlanTime ||
		slices.ContainsFunc(module.Calls(), func(call string) bool { return usesPlanTime(config, slices.Concat(path, []string{call})) })
}

// steadyValues are those that the interrupted run planned too, if its inputs were the same.
func (p *planned) steadyValues() Values {
	values := maps.Clone(p.Values)
	for _, name := range p.unsteady {
		delete(values, name)
	}
	return values
}

// certainValues are the steadyValues that draw on no unknown input. It returns the inputs that it left out.
func (run *Interrupted) certainValues(p *planned) (values Values, inputs []tfconfig.Input) {
	values = p.steadyValues()
	if run.UnknownInputs == nil {
		return values, nil
	}
	for name := range values {
		for _, input := range run.UnknownInputs(p.addr, name) {
			delete(values, name)
			inputs = append(inputs, input)
		}
	}
	slices.SortFunc(inputs, func(a, b tfconfig.Input) int { return strings.Compare(a.String(), b.String()) })
	return values, slices.Compact(inputs)
}

func anyOf(inputs []tfconfig.Input) string {
	var names []string
	for _, input := range inputs {
		names = append(names, input.String())
	}
	return strings.Join(names, " or ")
}
