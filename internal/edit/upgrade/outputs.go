package upgrade

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// retypeOutputs stores as planned each output that would change in type alone.
func (u *upgrader) retypeOutputs(e *statefile.Editor, plan *tfplan.Plan) error {
	if plan.JSON.PlannedValues == nil {
		return nil
	}
	for _, stored := range u.state.Outputs() {
		change := plan.JSON.OutputChanges[stored.Name]
		planned := plan.JSON.PlannedValues.Outputs[stored.Name]
		if change == nil || planned == nil || !change.Actions.Update() || planned.Type == cty.NilType {
			continue
		}
		value := encode(change.After)
		if !spells(jsonspan.Value(stored.Value), value) {
			continue
		}
		typ, err := planned.Type.MarshalJSON()
		if err != nil {
			return err
		}
		sensitive := stored.Sensitive || planned.Sensitive
		if sensitive == stored.Sensitive && jsonspan.Equal(typ, jsonspan.Value(stored.Type)) {
			continue
		}
		u.notes = append(u.notes, statefile.UpgradeNote{Subject: "output." + stored.Name, Text: "Gave outputs the type that the configuration produces"})
		if err := e.SetOutput(statefile.Output{Name: stored.Name, Value: json.RawMessage(value), Type: typ, Sensitive: sensitive}); err != nil {
			return err
		}
	}
	return nil
}

// spells reports whether old is value, with numbers and booleans perhaps written as strings.
func spells(old, value jsonspan.Value) bool {
	switch {
	case old.Kind() == jsonspan.String && value.Kind() == jsonspan.Bool:
		truth, err := strconv.ParseBool(old.Str())
		return err == nil && truth == value.IsTrue()
	case old.Kind() == jsonspan.String && value.Kind() == jsonspan.Number:
		return old.Str() == value.Scalar()
	case old.Kind() != value.Kind():
		return false
	case old.Kind() == jsonspan.Array:
		return slices.EqualFunc(slices.Collect(old.Elements()), slices.Collect(value.Elements()), spells)
	case old.Kind() == jsonspan.Object:
		return slices.EqualFunc(old.SortedMembers(), value.SortedMembers(), func(a, b jsonspan.Member) bool { return a.Key == b.Key && spells(a.Value, b.Value) })
	}
	return jsonspan.Equal(old, value)
}

// encode gives a part of a plan its JSON back, which cannot fail.
func encode(decoded any) jsonspan.Value {
	text, _ := json.Marshal(decoded)
	return text
}
