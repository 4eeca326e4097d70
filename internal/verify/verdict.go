package verify

import (
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
)

// Outcome is a verdict in one word.
type Outcome string

// The outcomes.
const (
	Passed   Outcome = "passed"
	Failed   Outcome = "failed"
	Unproven Outcome = "unproven" // every objection may be an effect of the scratch copy
	Skipped  Outcome = "skipped"  // the policy is Off
)

// Standing says how one planned change counts.
type Standing string

// The standings. The first three count against the candidate.
const (
	Pending  Standing = "pending"  // the policy allows no such change
	Added    Standing = "added"    // the plan before did not have it
	Worse    Standing = "worse"    // the plan before had a lesser change to the object
	Existing Standing = "existing" // the plan before had it too
	Expected Standing = "expected" // it is the command's purpose
	Allowed  Standing = "allowed"  // the policy lets it pass
)

// Against reports whether a change of this standing fails the verification.
func (s Standing) Against() bool { return s == Pending || s == Added || s == Worse }

// Finding is one change of the candidate's plan.
type Finding struct {
	tfrun.Change
	Standing Standing `json:"standing"`
	// Unproven means that the change may come only from the scratch copy's location.
	Unproven bool `json:"unproven,omitempty"`
}

// Verdict is the result of a verification. Its JSON holds no values from the state.
type Verdict struct {
	Policy   Policy    `json:"policy"`
	Outcome  Outcome   `json:"outcome"`
	Tool     string    `json:"tool,omitempty"` // such as "Terraform 1.15.5"
	Targets  []string  `json:"targets,omitempty"`
	Findings []Finding `json:"changes"`
	// BeforeUnplannable means that there was no plan before to compare with.
	BeforeUnplannable bool `json:"before_unplannable,omitempty"`
	// AfterUnplannable means that the state before plans and the candidate does not.
	AfterUnplannable bool `json:"after_unplannable,omitempty"`
	// Unverified lists objects that nothing showed to exist, which no plan makes up for.
	Unverified []string `json:"unverified,omitempty"`
	// PlannedAlone lists objects that the command itself planned although the policy is Off.
	PlannedAlone []string `json:"planned_alone,omitempty"`
	// FailedChecks lists the check blocks that fail in the candidate's plan. They do not affect the outcome.
	FailedChecks []string `json:"failed_checks,omitempty"`
	// NeedsInit lists providers that the candidate needs and the user's directory lacks.
	NeedsInit []string `json:"needs_init,omitempty"`
	// OpenTofu says whose init that is.
	OpenTofu bool `json:"-"`
	// WhySkipped is set where a plan was tried all the same.
	WhySkipped string `json:"-"`

	planErr error // why, with AfterUnplannable; it may quote secrets
}

// NotVerified is the verdict under the Off policy.
func NotVerified() *Verdict { return &Verdict{Policy: Off, Outcome: Skipped, Findings: []Finding{}} }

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

// Err is nil if the candidate may be written, and otherwise a *FailedError.
func (v *Verdict) Err() error {
	if v.Outcome == Passed || v.Outcome == Skipped {
		return nil
	}
	return &FailedError{v}
}

// FailedError is a verdict that forbids the write.
type FailedError struct{ Verdict *Verdict }

func (e *FailedError) Error() string {
	v := e.Verdict
	count := fmt.Sprintf("%d changes", len(v.Objections()))
	if len(v.Objections()) == 1 {
		count = "1 change"
	}
	switch {
	case v.AfterUnplannable:
		return fmt.Sprintf("verification failed: the state plans as it is, but not after this change\n%v", v.planErr)
	case v.Outcome == Unproven:
		return fmt.Sprintf("unverified: the plan has %s that may come only from planning in a scratch copy (abspath or path.cwd)", count)
	}
	return fmt.Sprintf("verification failed: the plan has %s that --verify=%s does not allow", count, v.Policy)
}
