package tfplan

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// Parse reads what `show -json PLAN` prints. The result has no Refreshed.
func Parse(text []byte) (*Plan, error) {
	document := &tfjson.Plan{}
	document.UseJSONNumber(true)
	if err := document.UnmarshalJSON(text); err != nil {
		return nil, fmt.Errorf("it is not a plan's JSON: %w", err)
	}
	if document.PlannedValues == nil {
		return nil, errors.New("it is not a plan's JSON: it has no planned_values")
	}
	if slices.Contains(document.ResourceChanges, nil) || slices.Contains(document.ResourceDrift, nil) {
		return nil, errors.New("it lists a change that is null")
	}
	for name, change := range document.OutputChanges {
		if change == nil {
			return nil, fmt.Errorf("its change to output %q is null", name)
		}
	}
	plan := &Plan{Errored: erroredJSON(text)}
	plan.Read(document, "")
	plan.HasChanges = len(plan.Changes) > 0
	return plan, nil
}

// erroredJSON reads the field of a plan that terraform-json leaves out.
func erroredJSON(plan []byte) bool {
	var document struct {
		Errored bool `json:"errored"`
	}
	return json.Unmarshal(plan, &document) == nil && document.Errored
}
