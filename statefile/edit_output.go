package statefile

import (
	"bytes"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

func (e *Editor) outputsStyle() jsonspan.Style {
	if e.base.legacy() {
		return e.base.style.At(moduleDepth + 1)
	}
	return e.base.style.At(1)
}

// editedOutputs returns the text of all the outputs.
func (e *Editor) editedOutputs() jsonspan.Value {
	return e.outputsStyle().SetKeys(e.base.storedOutputs(), e.outputs)
}

func (e *Editor) putOutput(name string, value jsonspan.Value) {
	if bytes.Equal(value, e.storedOutputs()[name]) {
		delete(e.outputs, name)
	} else {
		e.outputs[name] = value
	}
}

// RemoveOutput forgets an output of the root module.
func (e *Editor) RemoveOutput(name string) error {
	current, edited := e.outputs[name]
	if !edited {
		current = e.storedOutputs()[name]
	}
	if current == nil {
		return fmt.Errorf("output.%s is %w", name, ErrNotFound)
	}
	e.putOutput(name, nil)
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
	e.putOutput(output.Name, e.outputsStyle().In().Format(value))
	return nil
}
