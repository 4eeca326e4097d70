package statefile

import (
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/jsonspan"
)

func (e *Editor) currentOutputs() (jsonspan.Value, jsonspan.Style) {
	style := e.base.style.At(1)
	if e.base.legacy() {
		style = style.At(moduleDepth + 1)
	}
	if e.outputs != nil {
		return e.outputs, style
	}
	return e.base.storedOutputs(), style
}

// RemoveOutput forgets an output of the root module.
func (e *Editor) RemoveOutput(name string) error {
	outputs, style := e.currentOutputs()
	if outputs.Key(name) == nil {
		return fmt.Errorf("output.%s is %w", name, ErrNotFound)
	}
	e.outputs = style.SetKey(outputs, name, nil)
	return nil
}

// SetOutput stores an output of the root module. Its Type must be spelled for this state's version.
func (e *Editor) SetOutput(output Output) error {
	value, err := parseValue(output.Value)
	if err != nil {
		return fmt.Errorf("output.%s: %w", output.Name, err)
	}
	typ, err := parseValue(output.Type)
	if err != nil {
		return fmt.Errorf("the type of output.%s: %w", output.Name, err)
	}
	type member = jsonspan.Member
	sensitive := member{Key: "sensitive", Value: fmt.Append(nil, output.Sensitive)}
	switch {
	case e.base.version == 1 && value.Kind() != jsonspan.String:
		return fmt.Errorf("output.%s: format version 1 stores only strings", output.Name)
	case e.base.version == 1:
	case e.base.legacy():
		value = jsonspan.NewObject(sensitive, member{Key: "type", Value: typ}, member{Key: "value", Value: value})
	default:
		if !output.Sensitive {
			sensitive.Value = nil
		}
		value = jsonspan.NewObject(member{Key: "value", Value: value}, member{Key: "type", Value: typ}, sensitive)
	}
	outputs, style := e.currentOutputs()
	e.outputs = style.SetKey(outputs, output.Name, style.In().Format(value))
	return nil
}
