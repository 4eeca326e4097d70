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
	// BeforeRunner, unless nil, plans Before: the write takes the state to another workspace or root module.
	BeforeRunner *tfrun.Runner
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
		j.verdict.PlannedAlone = req.Purpose.Adopted
	} else if err := j.plan(ctx); err != nil {
		return nil, err
	}
	if unconfirmed := req.Purpose.Unconfirmed; len(unconfirmed) > 0 {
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
	if !refused(ctx, err) && !errors.As(err, new(*tfrun.MissingBinaryError)) {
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
	// before is nil until it is needed, and stays so if the state before cannot be planned.
	before *planIndex
	// arrived is nil until it is needed.
	arrived *arrivals
	// settled has both addresses of each moved object that the plan leaves alone. It is made on first use.
	settled map[string]bool
	// pairs counts the objects that have been set beside a create.
	pairs int
}

func (j *judge) plan(ctx context.Context) (err error) {
	j.verdict, err = newVerdict(ctx, j.runner, j.Policy)
	if err != nil {
		return err
	}
	after, err := j.runner.Plan(ctx, j.After)
	if err != nil {
		return j.judgeFailure(ctx, err)
	}
	j.edit = newEdit(j.Before.State, j.After.State)
	j.refreshed, _ = j.edit.after.Reparse(after.Refreshed) // Old versions and encrypted plans give none.
	j.verdict.describe(after, changesOf(after, j.edit.after))

	j.judgeByPurpose()
	j.findSharedIDs()
	j.findUnexercised()
	if j.needsPlanBefore() {
		if err := j.judgeByPlanBefore(ctx); err != nil {
			return err
		}
	}
	if err := j.excuseRestored(ctx); err != nil {
		return err
	}
	j.warn()
	return nil
}

func newVerdict(ctx context.Context, runner *tfrun.Runner, policy Policy) (*Verdict, error) {
	binary, err := runner.Binary(ctx)
	if err != nil {
		return nil, err
	}
	return &Verdict{Policy: policy, Tool: binary.String(), OpenTofu: binary.OpenTofu, Findings: []Finding{}}, nil
}

// describe takes in a plan, with every change still counting against it.
func (v *Verdict) describe(plan *tfplan.Plan, changes []tfplan.Change) {
	v.Plan = plan
	v.NeedsInit = plan.Uninstalled
	v.FailedChecks = plan.FailedChecks()
	if len(plan.Mocked) > 0 {
		v.Doubts = append(v.Doubts, Doubt{Cause: MockOutputs, Subjects: plan.Mocked})
	}
	for _, c := range changes {
		// Whether an object is created or destroyed does not depend on its values.
		unproven := c.ScratchPath && c.Kind != tfplan.KindCreate && c.Kind != tfplan.KindDestroy
		v.Findings = append(v.Findings, Finding{Change: c, Standing: Pending, Unproven: unproven})
	}
}

// refused reports that Terraform ran, and rejected what it was given.
func refused(ctx context.Context, err error) bool {
	var failure *tfrun.Error
	return ctx.Err() == nil && errors.As(err, &failure)
}

// judgeFailure tells a broken candidate from missing credentials and the like, which stop the plan before as well.
func (j *judge) judgeFailure(ctx context.Context, failure error) error {
	// With no state before, only new configuration can be at fault.
	comparable := j.Before.State != nil || len(j.After.Files) > 0
	if !refused(ctx, failure) || !comparable {
		return failure
	}
	if _, err := j.BeforeRunner.Plan(ctx, j.Before); err != nil {
		return failure
	}
	j.verdict.AfterUnplannable = true
	if restore := j.Purpose.Restores; restore != nil && restore.Whole && j.Policy == NoWorse {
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
		allowedOutput := f.Kind == tfplan.KindOutputOnly && j.AllowOutputChanges
		standing := Added
		switch {
		case isAdopted && adverse(f.Kind), j.Purpose.averts(f.Change):
			standing = Pending
		case j.Purpose.Upgrades && destroys(f.Kind) && !j.edit.doomed(f.Change):
			standing = Pending
		case isAdopted && f.Kind == tfplan.KindImport, j.Purpose.expects(f.Change):
			standing = Intended
		case j.Policy == Clean && !allowedOutput:
			standing = Pending
		case f.Kind == tfplan.KindRead:
			standing = Allowed // It follows from another change, or belongs to a check.
		case j.Purpose.Upgrades:
			standing = Intended
		}
		j.verdict.Findings[i].Standing = standing
	}
}

func (j *judge) needsPlanBefore() bool {
	v := j.verdict
	unsettled := slices.ContainsFunc(v.Findings, isAdded) || len(v.FailedChecks) > 0 || slices.ContainsFunc(v.Doubts, isRefreshed)
	return unsettled || j.fillsImportTarget()
}

func (j *judge) judgeByPlanBefore(ctx context.Context) error {
	before, err := j.BeforeRunner.Plan(ctx, j.Before)
	if refused(ctx, err) && slices.ContainsFunc(j.verdict.Findings, passesAlone) {
		// A passing fault, such as a throttled API, must not excuse them.
		before, err = j.BeforeRunner.Plan(ctx, j.Before)
	}
	switch {
	case err == nil:
		j.before = newPlanIndex(before, changesOf(before, j.edit.before))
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
	case refused(ctx, err):
		j.judgeAlone()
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

// judgeAlone applies the rule for a state before that cannot be planned.
func (j *judge) judgeAlone() {
	v := j.verdict
	v.BeforeUnplannable = true
	// The edit is what lets the plan get as far as the refresh.
	v.Doubts = slices.DeleteFunc(v.Doubts, isRefreshed)
	for i, f := range v.Findings {
		switch {
		case !isAdded(f):
			continue
		case !passesAlone(f) && j.edit.doomed(f.Change):
			f.Standing = Existing
		case !passesAlone(f):
			f.Standing = Pending
		case j.Purpose.Repairs, j.Purpose.Restores != nil, f.Kind == tfplan.KindOutputOnly && j.AllowOutputChanges:
			f.Standing = Intended
		case !j.edit.causes(f.Change):
			f.Standing = Allowed
			j.doubt(NoPlanBefore, f.Address)
		}
		v.Findings[i] = f
	}
	for _, check := range j.checksThatUsedToPass() {
		if j.Purpose.recorded() {
			v.Faults = append(v.Faults, Fault{Kind: FailingCheck, Address: check, Intended: true})
		} else {
			j.doubt(NoPlanBefore, check)
		}
	}
}

// excuseRestored takes as asked for whatever the earlier state plans too.
func (j *judge) excuseRestored(ctx context.Context) error {
	v, restore := j.verdict, j.Purpose.Restores
	if restore == nil || j.Policy != NoWorse || !v.objects() {
		return nil
	}
	former := v.Plan
	if !restore.Whole {
		var err error
		former, err = j.runner.Plan(ctx, tfrun.Input{State: restore.State, Files: j.After.Files})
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
		if f.Standing.Against() && (restore.Whole || planned[key{f.Address, f.Deposed, f.Kind}]) {
			v.Findings[i].Standing = Intended
		}
	}
	for i, fault := range v.Faults {
		v.Faults[i].Intended = restore.Whole || slices.Contains(former.FailedChecks(), fault.Address)
	}
	return nil
}

// warn marks what the next apply destroys, replaces or creates again, unless the write has nothing to do with it.
func (j *judge) warn() {
	for i, f := range j.verdict.Findings {
		concerned := j.edit.concerns(f.StoredRef())
		switch {
		case f.Standing.Against():
		case destroys(f.Kind):
			// A moved block of the write's own concerns its object too.
			movedByBlock := f.PreviousAddress != "" && len(j.After.Files) > 0 && !j.before.moves(f.Change)
			f.Warning = f.Warning || concerned || movedByBlock || f.Standing == Intended
		case f.Kind == tfplan.KindCreate:
			f.Warning = concerned || f.Duplicates != ""
		}
		j.verdict.Findings[i] = f
	}
}

// doubt adds a subject to the doubt of that cause.
func (j *judge) doubt(cause Cause, subject string) {
	doubts := j.verdict.Doubts
	if i := slices.IndexFunc(doubts, func(d Doubt) bool { return d.Cause == cause }); i >= 0 {
		doubts[i].Subjects = append(doubts[i].Subjects, subject)
		return
	}
	j.verdict.Doubts = append(doubts, Doubt{Cause: cause, Subjects: []string{subject}})
}

// passesAlone reports a change that may be allowed only because the state before cannot be planned.
func passesAlone(f Finding) bool {
	return isAdded(f) && (f.Kind == tfplan.KindCreate || f.Kind == tfplan.KindUpdate || !adverse(f.Kind))
}

func isAdded(f Finding) bool { return f.Standing == Added }

func isRefreshed(d Doubt) bool { return d.Cause == Refreshed }

func destroys(kind tfplan.Kind) bool { return kind == tfplan.KindDestroy || kind == tfplan.KindReplace }

// adverse is false for the kinds that touch no infrastructure and lose no object.
func adverse(kind tfplan.Kind) bool {
	switch kind {
	case tfplan.KindMove, tfplan.KindImport, tfplan.KindOutputOnly, tfplan.KindSensitivityOnly, tfplan.KindRead:
		return false
	}
	return true
}
