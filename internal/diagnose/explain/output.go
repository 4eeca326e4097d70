package explain

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const outputPrefix = "output."

// outputs explains the changes that are to no object.
func (e *engine) outputs() []Explanation {
	found := []Explanation{}
	for _, c := range e.Plan.Changes {
		switch {
		case c.Resource != nil:
		case c.Kind == tfplan.KindOutputOnly:
			if e.Address == "" || (strings.HasPrefix(e.Address, outputPrefix) && selector.Text(e.Address, c.Address)) {
				found = append(found, e.output(c))
			}
		case e.Address == "":
			found = append(found, Explanation{Address: c.Address, Action: c.Kind, Reasons: []Reason{reason(Other, "Terraform reports: "+c.Reason+".")}})
		}
	}
	return found
}

func (e *engine) output(c tfplan.Change) Explanation {
	name := strings.TrimPrefix(c.Address, outputPrefix)
	change := e.Plan.JSON.OutputChanges[name]
	value := Attribute{Path: "value", Unknown: attr.AnyMarked(change.AfterUnknown)}
	before, after := e.outputValues(name, change)
	if !change.Actions.Create() {
		value.State = before
	}
	if !change.Actions.Delete() && !value.Unknown {
		value.Configuration = after
	}
	text := "The output has a new value."
	switch {
	case change.Actions.Create():
		text = "The output is new."
	case change.Actions.Delete():
		text = "The plan removes the output."
	case value.Unknown:
		text = "The output's value is not known until apply."
	case reflect.DeepEqual(change.Before, change.After):
		text = "The output keeps its value; only its sensitivity or type changes."
	}
	return Explanation{
		Address: c.Address, Action: c.Kind, Attributes: []Attribute{value},
		Reasons: []Reason{reason(Output, text+" That alone changes no real object.", e.apply("To record it"))},
	}
}

// outputValues masks both values if either side calls the output sensitive.
func (e *engine) outputValues(name string, change *tfjson.Change) (before, after json.RawMessage) {
	sensitive := attr.AnyMarked(change.BeforeSensitive) || attr.AnyMarked(change.AfterSensitive) ||
		(change.BeforeSensitive == nil && change.AfterSensitive == nil) || // before 0.15 a plan does not say
		slices.ContainsFunc(e.State.Outputs(), func(o statefile.Output) bool { return o.Name == name && o.Sensitive })
	values := []json.RawMessage{attr.Encode(change.Before), attr.Encode(change.After)}
	var maskers []*secret.Masker
	for _, value := range values {
		maskers = append(maskers, e.Secrets.ForOutput(statefile.Output{Name: name, Value: value, Sensitive: sensitive}))
	}
	for i, value := range values {
		for _, masker := range maskers {
			value = masker.Value(nil, value)
		}
		values[i] = attr.Encode(e.scrubbed(attr.Decoded(value)))
	}
	return values[0], values[1]
}

func (e *engine) checkOutput(report *Report) error {
	if len(report.Objects) > 0 {
		return nil
	}
	if !slices.ContainsFunc(e.State.Outputs(), func(o statefile.Output) bool { return selector.Text(e.Address, outputPrefix+o.Name) }) {
		return &selector.NoMatchError{Arg: e.Address}
	}
	report.Objects = []Explanation{{Address: e.Address, Action: NoAction, Reasons: []Reason{reason(InSync, "Nothing to do: the plan leaves the output as it is.")}}}
	return nil
}
