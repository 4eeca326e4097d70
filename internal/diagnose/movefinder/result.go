package movefinder

import (
	"encoding/json"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Result is what was inferred. Its values are masked.
type Result struct {
	Matches []Match `json:"matches"`
	// Unmatched has an entry for each type that the plan still both destroys and creates.
	Unmatched []Remainder `json:"unmatched"`
	// Shifts are moves within a resource whose keys have shifted. They are not made, since each takes an address that is in use.
	Shifts []Shift `json:"shifts,omitempty"`
	// Retypes are moves to a related resource type. They are not made, since only the user may change a type.
	Retypes []Retype `json:"retypes,omitempty"`

	declared map[statefile.Addr]bool // the configuration's resources and module calls
	intended map[string]tfplan.Kind
}

// Incomplete reports whether the plan may still lose an object that a move would keep.
func (r *Result) Incomplete() bool { return len(r.Unmatched)+len(r.Shifts)+len(r.Retypes) > 0 }

// Evidence is what a match rests on.
type Evidence string

// The kinds of evidence.
const (
	ByValues Evidence = "values"
	ByName   Evidence = "name"
)

// Match is a move that the plan after it bore out.
type Match struct {
	From     string   `json:"from"`
	To       string   `json:"to"`
	Evidence Evidence `json:"evidence"`
	Tainted  bool     `json:"tainted,omitempty"`
	// Differences are what the plan still changes in the moved object.
	Differences []Difference `json:"differences,omitempty"`

	// Agreeing names the arguments whose values the new block sets, and the object has.
	Agreeing []string `json:"-"`

	pair
	stored statefile.Addr // differs from the pair's source if a moved block leads there
	round  int            // of the search, so that a match can rest on those of earlier rounds
}

// Difference is one attribute's stored and planned value. New is absent if it is unknown until apply.
type Difference struct {
	Path string          `json:"path"`
	Old  json.RawMessage `json:"before"`
	New  json.RawMessage `json:"after,omitempty"`
}

// Remainder is what is left of one resource type.
type Remainder struct {
	Type     string   `json:"type"`
	Destroys []string `json:"destroys"`
	Creates  []string `json:"creates"`
	Reasons  []Reason `json:"reasons"`
}

// Cause is why objects were not paired.
type Cause string

// The causes.
const (
	Differs        Cause = "differs"
	Tie            Cause = "tie"             // more than one pairing fits
	NoEvidence     Cause = "no-evidence"     // the create's block sets no known value
	Contradicted   Cause = "contradicted"    // the plan after the move disagreed
	Secret         Cause = "secret"          // a generated secret, and only its settings agree
	GeneratedValue Cause = "generated-value" // a generated name, number or time, and only its settings agree
	Provisioner    Cause = "provisioner"     // an object that only runs a provisioner or an action, and only its triggers agree
)

// Harm says what a wrong move would do, for the causes that the user can overrule by naming the object. It is "" for the others.
func (c Cause) Harm() string {
	switch c {
	case Secret:
		return "give the old secret to the new block"
	case GeneratedValue:
		return "give the old value to the new block"
	case Provisioner:
		return "keep the new block's provisioners and actions from running"
	}
	return ""
}

// Reason says why some destroys were not paired with some creates.
type Reason struct {
	Cause Cause    `json:"cause"`
	From  []string `json:"from"`
	To    []string `json:"to"`
	// Planned is what the plan did to a contradicted move's object.
	Planned     tfplan.Kind  `json:"planned,omitempty"`
	Differences []Difference `json:"differences,omitempty"`
}

// Expects reports a change that a match accounts for: an update of ignored attributes, or a tainted object's replacement.
func (r *Result) Expects(change tfplan.Change) bool {
	return change.Deposed == "" && r.intended[change.Address] == change.Kind
}
