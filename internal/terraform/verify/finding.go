package verify

import "github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"

// Standing says how one planned change counts.
type Standing string

// The standings. The first three count against the candidate.
const (
	Pending  Standing = "pending"  // the policy allows no such change
	Added    Standing = "added"    // the plan before did not have it
	Worse    Standing = "worse"    // the plan before did less to the object, or gave it other values
	Existing Standing = "existing" // the plan before had it too
	Intended Standing = "expected" // it is what was asked for
	Allowed  Standing = "allowed"  // the policy lets it pass
)

// Against reports whether a change of this standing fails the verification.
func (s Standing) Against() bool { return s == Pending || s == Added || s == Worse }

// Finding is one change of the candidate's plan.
type Finding struct {
	tfplan.Change
	Standing Standing `json:"standing"`
	// Unproven means that the change may come only from the scratch copy's location.
	Unproven bool `json:"unproven,omitempty"`
	// OtherValues names what gets another value than in the plan before.
	OtherValues []string `json:"other_values,omitempty"`
	// Duplicates is the forgotten object that this create makes a second time.
	Duplicates string `json:"duplicates,omitempty"`
	// Warning means that it destroys, replaces or creates again an object that the write is about.
	Warning bool `json:"warning,omitempty"`
	// Object is the ID or the name of what a warning is about, where its address ends in a key. It holds no secret.
	Object string `json:"-"`
}

// makesExpected reports a change that, if it passes, makes the verdict Expected and not Verified.
func (f Finding) makesExpected() bool {
	switch f.Kind {
	case tfplan.KindMove, tfplan.KindImport, tfplan.KindForget, tfplan.KindRead:
		return f.Warning // These change no infrastructure. A block that asks for one is the edit itself.
	}
	return f.Warning || f.Standing == Intended
}

// FaultKind names what a Fault is.
type FaultKind string

// The kinds of fault.
const (
	FailingCheck    FaultKind = "failing-check"
	SharedID        FaultKind = "shared-id"
	CancelledImport FaultKind = "cancelled-import"
)

// Fault is a harm that the write does and that no planned change shows.
type Fault struct {
	Kind    FaultKind `json:"kind"`
	Address string    `json:"address"`
	// Other is the second address of a SharedID.
	Other    string `json:"other,omitempty"`
	Intended bool   `json:"expected,omitempty"`
}

func (f Fault) String() string {
	switch f.Kind {
	case SharedID:
		return f.Address + " and " + f.Other + " would have one ID, so destroying either would destroy both"
	case CancelledImport:
		return "an import block names another object for " + f.Address + ", and Terraform would now skip it"
	}
	return f.Address + " has an assertion that fails after this change, and did not before"
}

// Cause says why no plan could tell.
type Cause string

// The causes.
const (
	NoPlan          Cause = "no-plan"
	Unplannable     Cause = "unplannable"
	NoPlanBefore    Cause = "no-plan-before"
	Unconfirmed     Cause = "existence-unconfirmed"
	NotFound        Cause = "not-found"
	Refreshed       Cause = "overwritten-by-refresh"
	Applied         Cause = "overwritten-by-apply"
	OtherProvider   Cause = "other-provider"
	MovedBack       Cause = "moved-back"
	MayDuplicate    Cause = "may-duplicate"
	ScratchPath     Cause = "scratch-path"
	Unstable        Cause = "unstable-value"
	UnknownValue    Cause = "unknown-value"
	HiddenUse       Cause = "hidden-use"
	OtherAssertion  Cause = "other-assertion"
	Pairing         Cause = "uncertain-pairing"
	OtherVariables  Cause = "other-variables"
	RemoteVariables Cause = "remote-variables"
	MockOutputs     Cause = "mock-outputs"
	Waived          Cause = "waived"
)

// Doubt is a reason for Not verified.
type Doubt struct {
	Cause    Cause    `json:"cause"`
	Subjects []string `json:"subjects,omitempty"`
	// Detail is text for people.
	Detail string `json:"-"`
	// Err, unless nil, is why a plan could not be made. It may quote secrets.
	Err error `json:"-"`

	accepted bool
}

// Waiver is a doubt that the user has accepted already, for the given reason.
func Waiver(reason string) Doubt { return Doubt{Cause: Waived, Detail: reason, accepted: true} }
