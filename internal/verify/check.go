package verify

import (
	"context"
	"errors"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
)

// Request says what to verify, and what the command meant to do.
type Request struct {
	Policy        Policy
	Before, After tfrun.Input
	// Moved maps an instance's address in Before to its address in After.
	Moved map[string]string
	// Received holds the addresses in After of objects that another state gives up.
	Received map[string]bool
	// Expected accepts the changes that are the command's stated purpose.
	Expected func(tfrun.Change) bool
	// Averts reports the changes that the command is meant to prevent. They fail even if Before has them.
	Averts func(tfrun.Change) bool
	// Doomed reports an object of After that was already tainted or deposed.
	// It matters only if Before cannot be planned.
	Doomed func(address, deposed string) bool
	// Caused reports a create or update that the edit itself accounts for. It fails even if
	// Before cannot be planned, which an outage can bring about as well as a broken state.
	Caused func(tfrun.Change) bool
	// Salvage lets such a change pass, for a repair that has to drop or rewrite a record.
	Salvage bool
	// MustBeNoOp lists instances whose attributes the plan must leave alone.
	MustBeNoOp []string
	// AllowOutputChanges lets changes to outputs pass under Clean.
	AllowOutputChanges bool
	// Planned, if set, is given the candidate's plan.
	Planned func(*tfrun.Plan)
}

// Check plans the candidate, and the state before only if the verdict depends
// on it. An error means that no verdict was reached; see Verdict.Err for one
// that failed. The runner may be nil under Off.
func Check(ctx context.Context, runner *tfrun.Runner, req Request) (*Verdict, error) {
	if _, err := ParsePolicy(string(req.Policy)); err != nil {
		return nil, err
	}
	if req.Policy == Off {
		return NotVerified(), nil
	}
	binary, err := runner.Binary(ctx)
	if err != nil {
		return nil, err
	}
	verdict := &Verdict{Policy: req.Policy, Tool: binary.String(), Targets: req.After.Targets, Findings: []Finding{}}

	after, err := runner.Plan(ctx, req.After)
	if err != nil {
		if !candidateAtFault(ctx, runner, req, err) {
			return nil, err
		}
		verdict.Outcome, verdict.AfterUnplannable, verdict.planErr = Failed, true, err
		return verdict, nil
	}
	if err := checkTargets(after, req.After.Targets); err != nil {
		return nil, err
	}
	verdict.Findings = append(req.findings(changesOf(after, req.After)), lostInTransit(after, req.Received)...)
	verdict.NeedsInit, verdict.OpenTofu = after.Uninstalled, binary.OpenTofu
	verdict.FailedChecks = after.FailedChecks()
	if req.Planned != nil {
		req.Planned(after)
	}

	if req.Policy == NoWorse && slices.ContainsFunc(verdict.Findings, isAdded) {
		before, err := runner.Plan(ctx, req.Before)
		if refused(ctx, err) && slices.ContainsFunc(verdict.Findings, passesAlone) {
			// A passing fault, such as a throttled API, must not excuse them.
			before, err = runner.Plan(ctx, req.Before)
		}
		switch {
		case err == nil:
			compare(verdict.Findings, changesOf(before, req.Before), req.Moved)
		case refused(ctx, err):
			verdict.BeforeUnplannable = true
			req.judgeAlone(verdict.Findings)
		default:
			return nil, err
		}
	}
	verdict.Outcome = outcome(verdict.Objections())
	return verdict, nil
}

// refused reports that Terraform ran, and rejected what it was given.
func refused(ctx context.Context, err error) bool {
	var failure *tfrun.Error
	return ctx.Err() == nil && errors.As(err, &failure)
}

// candidateAtFault tells a broken candidate from missing credentials and the
// like, which stop the plan before as well.
func candidateAtFault(ctx context.Context, runner *tfrun.Runner, req Request, err error) bool {
	if !refused(ctx, err) || req.Before.State == nil {
		return false
	}
	_, err = runner.Plan(ctx, req.Before)
	return err == nil
}

func (req Request) findings(changes []tfrun.Change) []Finding {
	noOps := make(map[string]bool, len(req.MustBeNoOp))
	for _, address := range req.MustBeNoOp {
		noOps[address] = true
	}
	findings := make([]Finding, len(changes))
	for i, c := range changes {
		// Whether an object is created or destroyed does not depend on its values.
		unproven := c.ScratchPath && c.Kind != tfrun.KindCreate && c.Kind != tfrun.KindDestroy
		findings[i] = Finding{Change: c, Standing: req.standing(c, noOps[c.Address] || noOps[c.PreviousAddress]), Unproven: unproven}
	}
	return findings
}

// standing is what can be said without the plan before.
func (req Request) standing(c tfrun.Change, mustBeNoOp bool) Standing {
	switch {
	case mustBeNoOp && adverse(c.Kind), req.Averts != nil && req.Averts(c):
		return Pending
	case req.Expected != nil && req.Expected(c):
		return Expected
	case req.Policy == NoWorse && adverse(c.Kind):
		return Added
	case req.Policy == NoWorse, c.Kind == tfrun.KindOutputOnly && req.AllowOutputChanges:
		return Allowed
	}
	return Pending
}

// judgeAlone applies the rule for a state before that cannot be planned.
func (req Request) judgeAlone(findings []Finding) {
	for i, f := range findings {
		switch {
		case !isAdded(f):
		case passesAlone(f) && !req.Salvage && req.Caused != nil && req.Caused(f.Change):
		case passesAlone(f):
			findings[i].Standing = Allowed
		case req.Doomed != nil && req.Doomed(storedAddress(f.Change), f.Deposed):
			findings[i].Standing = Existing
		default:
			findings[i].Standing = Pending
		}
	}
}

// passesAlone reports a change that is allowed only because the state before cannot be planned.
func passesAlone(f Finding) bool {
	return isAdded(f) && (f.Kind == tfrun.KindCreate || f.Kind == tfrun.KindUpdate)
}

func isAdded(f Finding) bool { return f.Standing == Added }

// adverse is false for the kinds that touch no infrastructure and lose no object.
func adverse(kind tfrun.Kind) bool {
	switch kind {
	case tfrun.KindMove, tfrun.KindImport, tfrun.KindOutputOnly, tfrun.KindSensitivityOnly, tfrun.KindRead:
		return false
	}
	return true
}

func outcome(objections []Finding) Outcome {
	switch {
	case len(objections) == 0:
		return Passed
	case slices.ContainsFunc(objections, func(f Finding) bool { return !f.Unproven }):
		return Failed
	}
	return Unproven
}
