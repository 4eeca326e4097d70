package tfrun

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// IsSavedPlan reports whether data is an archive, as `plan -out` writes.
func IsSavedPlan(data []byte) bool { return bytes.HasPrefix(data, []byte("PK\x03\x04")) }

// ShowSaved reads a plan that `plan -out` wrote. It needs the binary and providers that made it.
func (r *Runner) ShowSaved(ctx context.Context, data []byte) (*Plan, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	plan := &Plan{}
	err := r.with(ctx, Input{}, false, func(s *scratch) error {
		if err := writeFile(s.planPath(), data); err != nil {
			return err
		}
		plan.Refreshed = refreshedState(s.planPath())
		return s.show(ctx, plan)
	})
	if err != nil {
		return nil, err
	}
	plan.HasChanges, plan.Errored = len(plan.Changes) > 0, erroredSaved(data)
	return plan, nil
}

// ParsePlan reads what `show -json PLAN` prints. The result has no Refreshed.
func ParsePlan(text []byte) (*Plan, error) {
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
	const noScratch = "\x00" // no path holds it
	plan := &Plan{
		JSON:    document,
		Changes: append(classifyAll(document.ResourceChanges, noScratch), outputChanges(document.OutputChanges, noScratch)...),
		Drift:   classifyAll(document.ResourceDrift, noScratch),
	}
	plan.HasChanges, plan.Errored = len(plan.Changes) > 0, erroredJSON(text)
	return plan, nil
}
