package rescue

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/applylog"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// DoubtKind says what could go wrong in the next apply.
type DoubtKind string

// The kinds of doubt.
const (
	StillRunning       DoubtKind = "still_running"       // nothing shows that the apply has ended
	MayExist           DoubtKind = "may_exist"           // a create may make a second object
	MadeTwice          DoubtKind = "duplicate"           // a second object fits an address
	NotPlanned         DoubtKind = "unplanned"           // the apply worked on an address that the plan lacks
	UnknownInput       DoubtKind = "unknown_input"       // a variable or a data source may have differed
	UnknownAccount     DoubtKind = "unknown_account"     // the search may have looked in the wrong place
	ProvisionerCutOff  DoubtKind = "provisioner_cut_off" // an object may be half provisioned
	ProvisionerRepeats DoubtKind = "provisioner_repeats" // a provisioner may run a second time
	ActionCutOff       DoubtKind = "action_cut_off"      // an action may not have ended, and no apply will invoke it again
	ActionRepeats      DoubtKind = "action_repeats"      // an action may run a second time
	LostSecret         DoubtKind = "lost_secret"         // a generated secret may be in use, and no state has it
	DestroysTainted    DoubtKind = "tainted"             // a tainted object would be replaced
	DestroysNew        DoubtKind = "destroys_new"        // an object that the apply made would be destroyed
)

// Doubt is one reason not to call the next apply safe.
type Doubt struct {
	Kind DoubtKind `json:"kind"`
	// Subject is an address, a variable, a provider or an ID. Evidence.Checked names a doubt by it.
	Subject string `json:"subject"`
	// Reason says what is known and what is not, and Check what to do about it.
	Reason string `json:"reason"`
	Check  string `json:"check"`
}

// Evidence is what is known of the interrupted apply, apart from what a plan and a search find.
type Evidence struct {
	// Log is the apply's, or nil.
	Log *applylog.Log
	// Since is when the apply began, or zero.
	Since time.Time
	// Stored is what the backend holds now.
	Stored *statefile.State
	// Before returns a state that was stored before the apply began, or nil. It may be nil itself.
	Before func() *statefile.State
	// Ended means that the apply wrote errored.tfstate, which it does once all its work has stopped.
	Ended bool
	// LocksUnseen means that the backend does not show whether the apply still holds its lock.
	LocksUnseen bool
	// Checked are the subjects of the doubts that the user has looked into.
	Checked []string
}

// checked reports whether the user has looked into subject. A resource or a module stands for what it contains.
func (e Evidence) checked(subject string) bool {
	if slices.Contains(e.Checked, subject) {
		return true
	}
	addr, err := statefile.ParseAddr(subject)
	if err != nil {
		return false
	}
	return slices.ContainsFunc(e.Checked, func(text string) bool {
		outer, err := statefile.ParseAddr(text)
		return err == nil && outer.Contains(addr)
	})
}

// inquiry holds all that the verdict is drawn from.
type inquiry struct {
	Evidence
	recovery *Plan
	// state is the recovered one, and plan its plan.
	state  *statefile.State
	plan   *tfplan.Plan
	blocks map[statefile.Addr]*tfconfig.ResourceBlock
	inputs *knownInputs
}

// judge is the only place that decides whether an apply is safe: it is if no doubt is left.
func (q *inquiry) judge() (open, checked []Doubt) {
	all := slices.Concat(
		q.stillRunning(),
		q.mayExist(),
		q.duplicates(),
		q.unplanned(),
		q.unknownInputs(),
		q.unknownAccounts(),
		q.cutOffProvisioners(),
		q.cutOffDestroys(),
		q.repeatedProvisioners(),
		q.cutOffActions(),
		q.repeatedActions(),
		q.lostSecrets(),
		q.tainted(),
		q.destroyedNewObjects(),
	)
	for _, doubt := range all {
		if q.checked(doubt.Subject) {
			checked = append(checked, doubt)
		} else {
			open = append(open, doubt)
		}
	}
	return open, checked
}

// recordedAll reports whether the apply got to record everything that it did.
// A log with a creation still under way is of a later apply than errored.tfstate.
func (q *inquiry) recordedAll() bool {
	return q.Ended && (q.Log == nil || !q.Log.UnderWay())
}

// before returns nil if no state from before the apply is known.
func (q *inquiry) before() *statefile.State {
	if q.Before == nil {
		return nil
	}
	return q.Before()
}

// block returns an empty block for an address that the configuration lacks.
func (q *inquiry) block(addr statefile.Addr) *tfconfig.ResourceBlock {
	block := q.blocks[addr.Config()]
	if block == nil {
		return &tfconfig.ResourceBlock{}
	}
	return block
}

func (q *inquiry) stillRunning() []Doubt {
	if !q.LocksUnseen || q.recordedAll() {
		return nil
	}
	return []Doubt{{StillRunning, "lock", "this backend's locks cannot be seen, so the apply may still be running", "Make sure that its job has ended."}}
}

func (q *inquiry) mayExist() (doubts []Doubt) {
	for _, c := range q.recovery.Creates {
		if c.MayExist {
			doubts = append(doubts, Doubt{MayExist, c.Address, "an apply would create it, and it may exist already: " + c.Reason, "Look for the object, and adopt it if it is there."})
		}
	}
	return doubts
}

func (q *inquiry) duplicates() (doubts []Doubt) {
	for _, d := range q.recovery.Duplicates {
		doubts = append(doubts, Doubt{MadeTwice, d.ID, fmt.Sprintf("%s may have been made twice: %s", d.Address, d.Reason),
			"See which of the two is in use. Delete the other yourself, since no apply will."})
	}
	return doubts
}

func (q *inquiry) tainted() (doubts []Doubt) {
	for _, t := range q.recovery.Tainted {
		if !t.Untainted {
			doubts = append(doubts, Doubt{DestroysTainted, t.Address, "it is tainted, so an apply would destroy it and create it again", "Untaint it if it has to stay."})
		}
	}
	return doubts
}

// destroyedNewObjects finds what the apply made and the next one would take away, as it does under other code or variables.
func (q *inquiry) destroyedNewObjects() (doubts []Doubt) {
	var old map[realObject]bool
	for _, change := range q.plan.Changes {
		o := destroyedBy(change, q.state)
		if o == nil || o.Tainted() || change.Deposed != "" {
			continue
		}
		if old == nil {
			old = identities(cmp.Or(q.before(), q.Stored))
		}
		if !old[identify(o)] {
			doubts = append(doubts, Doubt{DestroysNew, change.Address, "the interrupted apply made it, and the next one would destroy it",
				"Check that the code and the variables are the apply's."})
		}
	}
	return doubts
}

// destroyedBy returns the object that a change destroys or replaces, or nil.
func destroyedBy(change tfplan.Change, state *statefile.State) *statefile.Object {
	if change.Kind != tfplan.KindDestroy && change.Kind != tfplan.KindReplace {
		return nil
	}
	if change.StoredAddr.Mode != statefile.Managed {
		return nil
	}
	return state.Object(change.StoredRef())
}
