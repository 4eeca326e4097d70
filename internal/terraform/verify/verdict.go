package verify

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

// Level is one of the four verdicts that a write can end in.
type Level string

// The levels.
const (
	// Verified means that real plans show that the write adds nothing to the user's next runs.
	Verified Level = "verified"
	// Expected means that the next apply will change something, and that is what was asked for.
	Expected Level = "expected"
	// NotVerified means that no plan was made, or none could tell.
	NotVerified Level = "not-verified"
	// Failed means that the write makes a plan worse.
	Failed Level = "failed"
)

// Worst returns the level that speaks for all of levels.
func Worst(levels ...Level) Level {
	for _, level := range []Level{Failed, NotVerified, Expected} {
		if slices.Contains(levels, level) {
			return level
		}
	}
	return Verified
}

// Outcome is what the plan alone showed.
type Outcome string

// The outcomes.
const (
	OutcomePassed   Outcome = "passed"
	OutcomeFailed   Outcome = "failed"
	OutcomeUnproven Outcome = "unproven" // it cannot tell
	OutcomeSkipped  Outcome = "skipped"  // there was none
)

// Place names another state that shares a configuration.
type Place struct {
	// Unit is the path to another Terragrunt unit, or "".
	Unit string `json:"unit,omitempty"`
	// RootModule is the path to another plain root module.
	RootModule string `json:"root_module,omitempty"`
	Workspace  string `json:"workspace,omitempty"`
	// ReadsOutputs means that it shares no configuration, and reads the outputs that the write changes.
	ReadsOutputs bool `json:"reads_outputs,omitempty"`
}

// Name is the place in a sentence.
func (p Place) Name() string {
	owner := "unit " + p.Unit
	if p.RootModule != "" {
		owner = "root module " + p.RootModule
	}
	switch {
	case !p.IsElsewhere():
		return "workspace " + p.Workspace
	case p.Workspace == "" || p.Workspace == "default":
		return owner
	}
	return "workspace " + p.Workspace + " of " + owner
}

// IsElsewhere is false of another workspace of the same root module.
func (p Place) IsElsewhere() bool { return p.Unit != "" || p.RootModule != "" }

// Verdict is the result of a verification. Its JSON holds no values from the state.
type Verdict struct {
	// Level is "" for a state that was only inspected.
	Level   Level   `json:"verdict,omitempty"`
	Policy  Policy  `json:"policy"`
	Outcome Outcome `json:"outcome"`
	Tool    string  `json:"tool,omitempty"` // such as "Terraform 1.15.5"
	// Place is set on the verdicts in Workspaces.
	Place
	Targets  []string  `json:"targets,omitempty"`
	Findings []Finding `json:"changes"`
	Faults   []Fault   `json:"faults,omitempty"`
	Doubts   []Doubt   `json:"doubts,omitempty"`
	// Workspaces are the others that share configuration which the write changes.
	Workspaces []*Verdict `json:"workspaces,omitempty"`
	// BeforeUnplannable means that there was no plan before to compare with.
	BeforeUnplannable bool `json:"before_unplannable,omitempty"`
	// AfterUnplannable means that the state before plans and the candidate does not.
	AfterUnplannable bool `json:"after_unplannable,omitempty"`
	// Unverified lists objects that nothing showed to exist, which no plan makes up for.
	Unverified []string `json:"unverified,omitempty"`
	// PlannedAlone lists objects that the command itself planned although the policy is Off.
	PlannedAlone []string `json:"planned_alone,omitempty"`
	// FailedChecks lists the check blocks that fail in the candidate's plan, whether or not they did before.
	FailedChecks []string `json:"failed_checks,omitempty"`
	// NeedsInit lists providers that the candidate needs and the user's directory lacks.
	NeedsInit []string `json:"needs_init,omitempty"`
	// Unread counts the objects that the plans did not refresh, since the write cannot affect them.
	Unread int `json:"unread,omitempty"`
	// OpenTofu says whose init that is.
	OpenTofu bool `json:"-"`
	// Plan is the candidate's, or nil. It holds secrets.
	Plan *tfplan.Plan `json:"-"`

	planErr error // why, with AfterUnplannable; it may quote secrets
}

// Unplanned is the verdict on a write for which no plan was made.
func Unplanned(doubt Doubt) *Verdict {
	v := &Verdict{Policy: Off, Findings: []Finding{}, Doubts: []Doubt{doubt}}
	v.conclude()
	return v
}

// Skipped is the verdict under the Off policy.
func Skipped() *Verdict { return Unplanned(Doubt{Cause: NoPlan, accepted: true}) }

// OwnLevel is the verdict on this workspace alone, without the others that share its configuration.
func (v *Verdict) OwnLevel() Level {
	switch {
	case v.hasObjection():
		return Failed
	case len(v.Doubts) > 0:
		return NotVerified
	case len(v.Faults) > 0, slices.ContainsFunc(v.Findings, Finding.makesExpected):
		return Expected
	}
	return Verified
}

// conclude is the one place where a write's verdict is decided.
func (v *Verdict) conclude() {
	levels := []Level{v.OwnLevel()}
	for _, other := range v.Workspaces {
		levels = append(levels, other.Level)
	}
	v.Level = Worst(levels...)
	switch {
	case v.Level == Failed:
		v.Outcome = OutcomeFailed
	case v.Tool == "":
		v.Outcome = OutcomeSkipped
	case !v.accepted():
		v.Outcome = OutcomeUnproven
	default:
		v.Outcome = OutcomePassed
	}
}

// hasObjection reports whether anything in this workspace counts against the candidate.
func (v *Verdict) hasObjection() bool {
	hasUnintendedFault := slices.ContainsFunc(v.Faults, func(f Fault) bool { return !f.Intended })
	return v.planErr != nil || len(v.Objections()) > 0 || hasUnintendedFault
}

// accepted reports whether the user has agreed to write in spite of every doubt.
func (v *Verdict) accepted() bool {
	for _, doubt := range v.Doubts {
		if !doubt.accepted {
			return false
		}
	}
	for _, other := range v.Workspaces {
		if !other.accepted() {
			return false
		}
	}
	return true
}

// AllowUnverified lets the write go ahead although no plan could tell. Its level stays.
func (v *Verdict) AllowUnverified() {
	for i := range v.Doubts {
		v.Doubts[i].accepted = true
	}
	for _, other := range v.Workspaces {
		other.AllowUnverified()
	}
	v.conclude()
}

// Waive lets a plan's objections pass, for a reason that the user gave. A plan that cannot be made stays a failure.
func (v *Verdict) Waive(reason string) {
	if v.Err() == nil || v.planErr != nil {
		return
	}
	for i, finding := range v.Findings {
		if finding.Standing.Against() {
			v.Findings[i].Standing = Allowed
		}
	}
	for i := range v.Faults {
		v.Faults[i].Intended = true
	}
	for _, other := range v.Workspaces {
		other.Waive(reason)
	}
	v.Qualify(Waiver(reason))
	v.AllowUnverified()
}

// Waiver is the user's reason for letting a plan pass, or "".
func (v *Verdict) Waiver() (reason string) {
	for _, doubt := range v.Doubts {
		if doubt.Cause == Waived {
			reason = doubt.Detail
		}
	}
	return reason
}

// Qualify adds a doubt.
func (v *Verdict) Qualify(doubt Doubt) {
	v.Doubts = append(v.Doubts, doubt)
	v.conclude()
}

// Include adds the verdict on another workspace.
func (v *Verdict) Include(place Place, other *Verdict) {
	named := *other
	named.Place = place
	v.Workspaces = append(v.Workspaces, &named)
	v.conclude()
}

// Failed reports whether the write makes a plan worse.
func (v *Verdict) Failed() bool { return v.Level == Failed }

// Objections returns the findings that count against the candidate.
func (v *Verdict) Objections() []Finding {
	var against []Finding
	for _, f := range v.Findings {
		if f.Standing.Against() {
			against = append(against, f)
		}
	}
	return against
}

// OnlyOutputsObject reports a failure that Request.AllowOutputChanges would lift.
func (v *Verdict) OnlyOutputsObject() bool {
	rest := *v
	rest.Findings = slices.DeleteFunc(v.Objections(), func(f Finding) bool { return f.Kind == tfplan.KindOutputOnly })
	othersFail := slices.ContainsFunc(v.Workspaces, func(other *Verdict) bool { return other.Failed() && !other.OnlyOutputsObject() })
	return v.Failed() && !rest.hasObjection() && !othersFail
}

// Err is nil if the candidate may be written, and otherwise a *RefusedError.
func (v *Verdict) Err() error {
	if v.Allows() {
		return nil
	}
	return &RefusedError{v}
}

// Allows reports whether the write may go ahead.
func (v *Verdict) Allows() bool {
	return v.Outcome != OutcomeFailed && v.Outcome != OutcomeUnproven && v.accepted()
}

// RefusedError is a verdict that forbids the write.
type RefusedError struct{ Verdict *Verdict }

func (e *RefusedError) Error() string {
	if e.Verdict.Level != NotVerified {
		return "verification failed: " + e.Verdict.whyFailed()
	}
	cause := e.Unwrap()
	if cause != nil {
		return "the change could not be verified: " + cause.Error()
	}
	text := "this change is not verified"
	for _, other := range e.Verdict.Workspaces {
		cause := other.whyUnplannable()
		if cause != nil {
			text += fmt.Sprintf("\nNo plan can be made for %s: %v", other.Name(), cause)
		}
	}
	return text
}

// Unwrap is why no plan could be made at all, or nil.
func (e *RefusedError) Unwrap() error { return e.Verdict.whyUnplannable() }

func (v *Verdict) whyUnplannable() error {
	for _, doubt := range v.Doubts {
		if doubt.Err != nil {
			return doubt.Err
		}
	}
	return nil
}

func (v *Verdict) whyFailed() string {
	objections := len(v.Objections())
	switch {
	case v.planErr != nil:
		return fmt.Sprintf("the state plans as it is, but not after this change\n%v", v.planErr)
	case objections > 0 && v.Policy == Clean:
		return "the plan must have no changes, and has " + strconv.Itoa(objections)
	case objections > 0:
		return "this write would add " + termtext.Count(objections, "change") + " to the plan"
	}
	for _, fault := range v.Faults {
		if !fault.Intended {
			return fault.String()
		}
	}
	for _, other := range v.Workspaces {
		if other.Failed() {
			return "in " + other.Name() + ", " + other.whyFailed()
		}
	}
	return ""
}

// EmptyPlans frees the plans of a verdict that is kept for long, and still shows which were made. v may be nil.
func (v *Verdict) EmptyPlans() {
	if v == nil {
		return
	}
	if v.Plan != nil {
		v.Plan = &tfplan.Plan{}
	}
	for _, other := range v.Workspaces {
		other.EmptyPlans()
	}
}
