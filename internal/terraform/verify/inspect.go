package verify

import (
	"context"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// Scope narrows an inspection.
type Scope struct {
	Targets []string
	// AllowOutputChanges lets changes to outputs pass.
	AllowOutputChanges bool
}

// Inspect plans a state as it is. Nothing is to be written, so the result has no Level; its Err is nil for a clean plan.
func Inspect(ctx context.Context, runner *tfrun.Runner, state []byte, scope Scope) (*Verdict, error) {
	v, err := newVerdict(ctx, runner, Clean)
	if err != nil {
		return nil, err
	}
	plan, err := runner.Plan(ctx, tfrun.Input{State: state, Targets: scope.Targets})
	if err != nil {
		return nil, err
	}
	if err := checkTargets(plan, scope.Targets); err != nil {
		return nil, err
	}
	changes := plan.Changes
	if len(scope.Targets) == 0 {
		changes = changesWithUnread(plan, parseOrEmpty(nil, state))
	}
	v.Targets = scope.Targets
	v.recordPlan(plan, changes)
	for i, f := range v.Findings {
		if f.Kind == tfplan.KindOutputOnly && scope.AllowOutputChanges {
			v.Findings[i].Standing = Allowed
		}
	}
	objections := v.Objections()
	switch {
	case len(objections)+len(v.Doubts) == 0:
		v.Outcome = OutcomePassed
	case slices.ContainsFunc(objections, func(f Finding) bool { return !f.Unproven }):
		v.Outcome = OutcomeFailed
	default:
		v.Outcome = OutcomeUnproven
	}
	return v, nil
}
