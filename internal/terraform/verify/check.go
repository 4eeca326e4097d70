package verify

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Request says which write to verify.
type Request struct {
	Policy        Policy
	Before, After tfrun.Input
	Purpose       Purpose
	// AllowOutputChanges takes changes to outputs as asked for.
	AllowOutputChanges bool
	Refresh            Refresh
	// BeforeRunner, unless nil, plans Before: the write takes the state to another workspace or root module.
	BeforeRunner *tfrun.Runner
	// BeforeFailure, unless nil, is how the plan of Before has just failed. A failure may take a long timeout to repeat.
	BeforeFailure error
}

// Check plans the candidate, and the state before only if the verdict depends on it. An error means
// that no verdict was reached; see Verdict.Err for one that forbids the write. The runner may be nil under Off.
func Check(ctx context.Context, runner *tfrun.Runner, req Request) (*Verdict, error) {
	if _, err := ParsePolicy(string(req.Policy)); err != nil {
		return nil, err
	}
	j := &judge{Request: req, runner: runner}
	j.BeforeRunner = cmp.Or(req.BeforeRunner, runner)
	if req.Policy == Off {
		j.verdict = Skipped()
		isUpdated := func(address string) bool { return req.Purpose.Updates[address] != nil }
		j.verdict.PlannedAlone = slices.DeleteFunc(slices.Clone(req.Purpose.Adopted), isUpdated)
	} else if err := j.planAndJudge(ctx); err != nil {
		return nil, err
	}
	unconfirmed := req.Purpose.Unconfirmed
	if len(unconfirmed) > 0 {
		accepted := req.Purpose.AllowUnconfirmed || req.Policy == Off
		j.verdict.Unverified = unconfirmed
		j.verdict.Doubts = append(j.verdict.Doubts, Doubt{Cause: Unconfirmed, Subjects: unconfirmed, accepted: accepted})
	}
	j.verdict.conclude()
	return j.verdict, nil
}

// OrUnplanned takes the results of Check. Where Terraform is missing, or rejects the state before
// as well as the candidate, it gives the verdict Not verified in place of the error.
func OrUnplanned(ctx context.Context, policy Policy, verdict *Verdict, err error) (*Verdict, error) {
	noTerraform := errors.As(err, new(*tfrun.MissingBinaryError))
	if !noTerraform && !terraformRejected(ctx, err) {
		return verdict, err
	}
	verdict = Unplanned(Doubt{Cause: Unplannable, Detail: "no plan could be made", Err: err})
	verdict.Policy = policy
	return verdict, nil
}

// judge works out one verdict.
type judge struct {
	Request
	runner  *tfrun.Runner
	edit    *edit
	verdict *Verdict
	// refreshed is the candidate as its plan's refresh left it, or nil if the plan does not tell.
	refreshed *statefile.State
	// before is the plan of the state before. It is nil until it is needed, and stays so if that state cannot be planned.
	before *planIndex
	// arrived caches the result of arrivals.
	arrived *arrivals
	// settled has the old and the new address of each moved object that needs no change. It is made on first use.
	settled map[string]bool
	// pairs counts the comparisons made so far, which mostPairs bounds.
	pairs int
}

// planAndJudge plans the candidate, and makes every check on it.
func (j *judge) planAndJudge(ctx context.Context) (err error) {
	j.verdict, err = newVerdict(ctx, j.runner, j.Policy)
	if err != nil {
		return err
	}
	j.edit = newEdit(j.Before.State, j.After.State)
	after, err := j.planAfter(ctx)
	if err != nil {
		return j.judgeFailure(ctx, err)
	}
	j.refreshed, _ = j.edit.after.Reparse(after.Refreshed) // Old versions and encrypted plans give none.
	j.verdict.recordPlan(after, changesWithUnread(after, j.edit.after))

	j.judgeByPurpose()
	j.findSharedIDs()
	j.findNamesakes()
	j.findUnexercised()
	if j.needsPlanBefore() {
		if err := j.judgeByPlanBefore(ctx); err != nil {
			return err
		}
	}
	if err := j.excuseRestored(ctx); err != nil {
		return err
	}
	j.markWarnings()
	return nil
}

func newVerdict(ctx context.Context, runner *tfrun.Runner, policy Policy) (*Verdict, error) {
	binary, err := runner.Binary(ctx)
	if err != nil {
		return nil, err
	}
	return &Verdict{Policy: policy, Tool: binary.String(), OpenTofu: binary.OpenTofu, Findings: []Finding{}}, nil
}

// recordPlan records the candidate's plan. Each change counts against the candidate until a later step clears it.
func (v *Verdict) recordPlan(plan *tfplan.Plan, changes []tfplan.Change) {
	v.Plan = plan
	v.NeedsInit = plan.Uninstalled
	v.Unread = plan.Unread
	v.FailedChecks = plan.FailedChecks()
	v.doubtInputs(plan)
	for _, c := range changes {
		// Whether an object is created or destroyed does not depend on its values.
		unproven := c.ScratchPath && c.Kind != tfplan.KindCreate && c.Kind != tfplan.KindDestroy
		v.Findings = append(v.Findings, Finding{Change: c, Standing: Pending, Unproven: unproven})
	}
}

// doubtInputs records what a plan had to make do without.
func (v *Verdict) doubtInputs(plan *tfplan.Plan) {
	v.doubtEach(RemoteVariables, plan.MissingVariables)
	v.doubtEach(MockOutputs, plan.Mocked)
}

// doubtEach names each subject once, although both plans may lack it.
func (v *Verdict) doubtEach(cause Cause, subjects []string) {
	for _, subject := range subjects {
		namesIt := func(d Doubt) bool { return d.Cause == cause && slices.Contains(d.Subjects, subject) }
		if !slices.ContainsFunc(v.Doubts, namesIt) {
			v.addDoubt(cause, subject)
		}
	}
}

func (j *judge) planBefore(ctx context.Context) (*tfplan.Plan, error) {
	if j.BeforeFailure != nil {
		return nil, j.BeforeFailure
	}
	return j.BeforeRunner.Plan(ctx, j.Before)
}

// terraformRejected reports that Terraform ran, and rejected what it was given.
func terraformRejected(ctx context.Context, err error) bool {
	var failure *tfrun.Error
	return ctx.Err() == nil && errors.As(err, &failure)
}

// judgeFailure tells a broken candidate from missing credentials and the like, which stop the plan before as well.
func (j *judge) judgeFailure(ctx context.Context, failure error) error {
	// A plan before shows something only if there was a state, or if the write brings configuration.
	hasBaseline := j.Before.State != nil || len(j.After.Files) > 0
	if !terraformRejected(ctx, failure) || !hasBaseline {
		return failure
	}
	if _, err := j.planBefore(ctx); err != nil {
		return failure
	}
	j.verdict.AfterUnplannable = true
	restoresWhole := j.Purpose.Restores != nil && j.Purpose.Restores.Whole
	if restoresWhole && j.Policy == NoWorse {
		j.verdict.Doubts = []Doubt{{Cause: Unplannable, Detail: "it returns to an earlier state, which cannot be planned"}}
	} else {
		j.verdict.planErr = failure
	}
	return nil
}

// judgeByPurpose settles what can be said without the plan before, and leaves the rest as Added.
func (j *judge) judgeByPurpose() {
	adopted := map[string]bool{}
	for _, address := range j.Purpose.Adopted {
		adopted[address] = true
	}
	for i, f := range j.verdict.Findings {
		isAdopted := adopted[f.Address] || adopted[f.PreviousAddress]
		j.verdict.Findings[i].Standing = j.standingByPurpose(f, isAdopted)
	}
}

// standingByPurpose applies the first rule that fits.
func (j *judge) standingByPurpose(f Finding, isAdopted bool) Standing {
	allowedOutput := f.Kind == tfplan.KindOutputOnly && j.AllowOutputChanges
	switch {
	case j.Purpose.allowsUpdate(f.Change):
		return Intended
	case isAdopted && touchesObjects(f.Kind):
		return Pending // An adopted object must need no change.
	case j.Purpose.averts(f.Change):
		return Pending
	case j.Purpose.Upgrades && destroys(f.Kind) && !j.edit.isDeposedOrTainted(f.Change):
		return Pending // An upgrade must not cost an object.
	case isAdopted && f.Kind == tfplan.KindImport:
		return Intended
	case j.Purpose.expects(f.Change):
		return Intended
	case j.Policy == Clean && !allowedOutput:
		return Pending
	case f.Kind == tfplan.KindRead:
		return Allowed // It follows from another change, or belongs to a check.
	case j.Purpose.Upgrades:
		return Intended
	}
	return Added
}

// needsPlanBefore reports whether anything is open that only a comparison can settle.
func (j *judge) needsPlanBefore() bool {
	v := j.verdict
	hasOpenChange := slices.ContainsFunc(v.Findings, isAdded)
	hasOverwrittenEdit := slices.ContainsFunc(v.Doubts, isRefreshed)
	return hasOpenChange || hasOverwrittenEdit || len(v.FailedChecks) > 0 || j.fillsImportTarget()
}

// judgeByPlanBefore plans the state before, and settles the findings that are still Added.
func (j *judge) judgeByPlanBefore(ctx context.Context) error {
	before, err := j.planBefore(ctx)
	mayPass := slices.ContainsFunc(j.verdict.Findings, mayPassWithoutPlanBefore) || slices.ContainsFunc(j.verdict.Doubts, isRefreshed)
	if terraformRejected(ctx, err) && mayPass {
		// These would pass with no plan before, so a brief fault, such as a throttled API, gets a second try.
		before, err = j.planBefore(ctx)
	}
	switch {
	case err == nil:
		if j.BeforeRunner != j.runner {
			// It has inputs of its own, and a wrong one would excuse a change as planned before.
			j.verdict.doubtInputs(before)
		}
		j.before = newPlanIndex(before, changesWithUnread(before, j.edit.before))
		j.compare()
		j.findDuplicates()
		j.findFailingChecks()
		j.findCancelledImports()
		if err := j.excuseUnstable(ctx); err != nil {
			return err
		}
		if err := j.findHiddenUses(ctx); err != nil {
			return err
		}
	case terraformRejected(ctx, err):
		j.judgeWithoutPlanBefore(err)
	default:
		return err
	}
	for i, f := range j.verdict.Findings {
		if f.Kind == tfplan.KindOutputOnly && j.AllowOutputChanges && f.Standing.Against() {
			j.verdict.Findings[i].Standing = Intended
		}
	}
	return nil
}

// judgeWithoutPlanBefore settles the open findings when the state before cannot be planned. A new destroy or replacement
// fails, and so does a change that the edit plainly causes. Any other is a doubt, unless the write is a repair or a restore.
// To create again what the plan before failed on is the purpose of forgetting it. A destroy that was only waiting for a
// plan to succeed is expected too, and never "as before": no apply could have carried it out until this write.
func (j *judge) judgeWithoutPlanBefore(failure error) {
	v := j.verdict
	bringsObjects := j.edit.bringsObjects()
	obstacles := j.edit.forgottenObstacles(failure)
	v.BeforeUnplannable = true
	// An edit that the refresh overwrites has done its job here: without it, the plan did not get that far.
	v.Doubts = slices.DeleteFunc(v.Doubts, isRefreshed)
	for i, f := range v.Findings {
		if !isAdded(f) {
			continue
		}
		allowedOutput := f.Kind == tfplan.KindOutputOnly && j.AllowOutputChanges
		switch {
		case !mayPassWithoutPlanBefore(f) && j.edit.isDeposedOrTainted(f.Change):
			f.Standing = Intended
		case !bringsObjects && j.isOrphanAnyway(f):
			f.Standing = Intended
		case !mayPassWithoutPlanBefore(f):
			f.Standing = Pending
		case j.Purpose.Repairs, j.Purpose.Restores != nil, allowedOutput:
			f.Standing = Intended
		case f.Kind == tfplan.KindCreate && obstacles[f.StoredRef()]:
			f.Standing = Intended
		case !j.edit.causes(f.Change):
			f.Standing = Allowed
			j.addDoubt(NoPlanBefore, f.Address)
		}
		v.Findings[i] = f
	}
	for _, check := range j.checksThatUsedToPass() {
		if j.Purpose.valuesAreRecorded() {
			v.Faults = append(v.Faults, Fault{Kind: FailingCheck, Address: check, Intended: true})
		} else {
			j.addDoubt(NoPlanBefore, check)
		}
	}
}

// excuseRestored accepts, in a write that goes back to an earlier state, whatever that state plans too.
func (j *judge) excuseRestored(ctx context.Context) error {
	v := j.verdict
	restore := j.Purpose.Restores
	if restore == nil || j.Policy != NoWorse || !v.hasObjection() {
		return nil
	}
	former := v.Plan
	if !restore.Whole {
		var err error
		former, err = j.runner.Plan(ctx, tfrun.Input{State: restore.State, Files: j.After.Files, Repository: j.After.Repository, Others: j.After.Others})
		if err != nil {
			return ctx.Err() // The objections stand.
		}
	}
	type key struct {
		address, deposed string
		kind             tfplan.Kind
	}
	planned := map[key]bool{}
	for _, c := range former.Changes {
		planned[key{c.Address, c.Deposed, c.Kind}] = true
	}
	for i, f := range v.Findings {
		plannedThen := restore.Whole || planned[key{f.Address, f.Deposed, f.Kind}]
		if f.Standing.Against() && plannedThen {
			v.Findings[i].Standing = Intended
		}
	}
	for i, fault := range v.Faults {
		v.Faults[i].Intended = restore.Whole || slices.Contains(former.FailedChecks(), fault.Address)
	}
	return nil
}

// markWarnings marks what the next apply destroys, replaces or creates again, unless the write has nothing to do with it.
func (j *judge) markWarnings() {
	for i, f := range j.verdict.Findings {
		if f.Standing.Against() {
			continue
		}
		concerned := j.edit.concerns(f.StoredRef())
		switch {
		case destroys(f.Kind):
			// The write also has to do with an object that one of its new moved blocks moves.
			movedByBlock := f.Moves() && len(j.After.Files) > 0 && !j.before.moves(f.Change)
			f.Warning = f.Warning || concerned || movedByBlock || f.Standing == Intended
			if f.Warning {
				f.Object = j.objectBehindKey(f.Change)
			}
		case f.Kind == tfplan.KindCreate:
			f.Warning = concerned || f.Duplicates != ""
		}
		j.verdict.Findings[i] = f
	}
}

// addDoubt adds a subject to the doubt of that cause.
func (j *judge) addDoubt(cause Cause, subject string) { j.verdict.addDoubt(cause, subject) }

func (v *Verdict) addDoubt(cause Cause, subject string) {
	doubts := v.Doubts
	i := slices.IndexFunc(doubts, func(d Doubt) bool { return d.Cause == cause })
	if i >= 0 {
		doubts[i].Subjects = append(doubts[i].Subjects, subject)
		return
	}
	v.Doubts = append(v.Doubts, Doubt{Cause: cause, Subjects: []string{subject}})
}

// mayPassWithoutPlanBefore reports an open finding that is mild enough to pass where the state before cannot be planned.
func mayPassWithoutPlanBefore(f Finding) bool {
	losesNoObject := f.Kind == tfplan.KindCreate || f.Kind == tfplan.KindUpdate || !touchesObjects(f.Kind)
	return isAdded(f) && losesNoObject
}

func isAdded(f Finding) bool { return f.Standing == Added }

func isRefreshed(d Doubt) bool { return d.Cause == Refreshed }

func destroys(kind tfplan.Kind) bool { return kind == tfplan.KindDestroy || kind == tfplan.KindReplace }

// touchesObjects is false for the kinds that touch no infrastructure and lose no object.
func touchesObjects(kind tfplan.Kind) bool {
	switch kind {
	case tfplan.KindMove, tfplan.KindImport, tfplan.KindOutputOnly, tfplan.KindSensitivityOnly, tfplan.KindRead:
		return false
	}
	return true
}
