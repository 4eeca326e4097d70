// Package statecopy copies states from one location to another, bytes and lineage included.
//
// Resolve pairs the states, Check examines them all, and Run copies them one workspace at a time,
// each in a transaction of its own. What is left to do is always decided from the states alone.
package statecopy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Request names what to migrate.
type Request struct {
	// Source and Destination are as for locate, or local:DIR. They may hold credentials.
	Source, Destination string
	Workspace           string // the source's; "" is its own choice
	ToWorkspace         string // the destination's; "" is the source's name, or default if its block names one workspace
	AllWorkspaces       bool
	Origin              string // the file and line of a row in a list
}

// Options say how. For several migrations at once, their functions must be safe for concurrent use.
type Options struct {
	// Locate holds what finding any state takes. Its State, Workspace and Create are not used.
	Locate locate.Options
	// Txn is for every transaction. Under DryRun, Check takes no lock and Run must not be called.
	Txn       txn.Options
	Overwrite bool // replace an occupied destination, which the journal backs up
	// Discards name what an occupied destination may lose. Ask, which may be nil, is asked about the rest.
	Discards loss.Discards
	Ask      consent.Asker
	// DropProtections name those of the source's that the destination may lack.
	DropProtections []string
	// RetireSource ends by putting a tombstone in each source's place.
	RetireSource bool
	// InScript means that consent comes from a script, so that a refusal can offer no flag.
	InScript    bool
	WriteConfig bool // end by putting the new backend block into the source's root module
	// Policy is that of the plans. "" is no-worse if either side is a root module, and else off.
	Policy verify.Policy
	// AllowUnverified and AllowOutputChanges are the user's word, as the flags of those names give it.
	AllowUnverified, AllowOutputChanges bool
	// Root describes a target's root module. It is needed unless nothing is planned.
	Root func(locate.Target) tfrun.Root
	// Planning, unless nil, is given each state before it is planned, to keep its secrets out of errors.
	Planning func(locate.Target, *statefile.State)
}

// Action is what a step has to do.
type Action string

// The actions.
const (
	Copy      Action = "copy"      // the destination is free
	Overwrite Action = "overwrite" // it is occupied, and may be replaced
	Refuse    Action = "refuse"    // it is occupied
	Present   Action = "present"   // it holds the source's state already
	NoState   Action = "no-state"  // the source's workspace has no state
	Ahead     Action = "ahead"     // it has gone on from a copy of the source, which is only to be retired
	Retired   Action = "retired"   // the source has been retired in its favour already
)

// Step is one state's part in a migration.
type Step struct {
	Source, Destination    locate.Target
	Workspace, ToWorkspace string // "" for a file
	Action                 Action // "" until it has been checked
	State                  Content
	Occupant               *Content // what the destination held; nil for nothing
	// Before and After are the verdicts on the source and on what was read back. They are nil if not reached.
	Before, After *verify.Verdict
	// Done means that the destination was read under its lock, and holds the source's state.
	Done        bool
	Transaction string // "" if this run wrote nothing
	Backup      string // the path of the occupant's bytes
	Retirement  string // the transaction that retired the source

	losses   []loss.Loss   // what the state that gives way has, and the other lacks
	earlier  *journal.Move // the one that left the source behind, or nil
	contexts contexts
	// sharesKeys means that the destination's keys open the source, so that its ciphertext is copied.
	sharesKeys bool
	// sourceOwner is the source as its root module reads it, however it was named.
	sourceOwner locate.Target
}

// Migration is one source's move to one destination.
type Migration struct {
	Steps []*Step
	// InPlace means that the source is a root module whose backend is the destination already. It has no steps.
	InPlace  bool
	Warnings []string
	// Carried names the settings that the destination was given, because the source has them or their like.
	Carried []string
	// Dropped are the source's protections that it could not be given.
	Dropped []Dropped
	// SwitchedOff names those that the destination's own settings do without.
	SwitchedOff []string
	// Origin is set if the source is a Terragrunt unit.
	Origin *Origin
	// Successor, unless it is "", is the root module or unit that leads to the copies already, and takes the source's place.
	Successor string
	// Backend is the block that leads the source's root module to the copies. It is nil if there is no such module or block.
	Backend *Backend
	// Objection, unless nil, says which workspace would not find its state behind that block.
	Objection error
	// Config is the edit that WriteConfig makes, and ConfigTransaction is set once it has been made.
	Config            *tfconfig.FileEdit
	ConfigTransaction string

	opts                Options
	source, destination end
	allWorkspaces       bool
	// switched means that the root module uses the copies already, and the steps' sources are where its states were.
	switched bool
}

// Check examines and plans every step, and writes nothing. Unless it is a dry run, it tries each lock too.
func (m *Migration) Check(ctx context.Context) error {
	if m.InPlace {
		return nil
	}
	if err := m.findOrigin(ctx); err != nil {
		return err
	}
	var occupied []*Step
	states := 0
	for _, step := range m.Steps {
		if err := m.examine(ctx, step); err != nil {
			return m.about(step, err)
		}
		if err := m.checkSourceInUse(ctx, step); err != nil {
			return m.about(step, err)
		}
		if step.Action == Refuse {
			occupied = append(occupied, step)
		}
		if step.Action != NoState {
			states++
		}
	}
	if states == 0 {
		return errNoState(m.Steps[0].Source)
	}
	if len(occupied) > 0 {
		return &OccupiedError{occupied}
	}
	if err := m.prepareConfig(ctx); err != nil {
		return err
	}
	if err := m.consentToLosses(ctx); err != nil {
		return err
	}
	for _, step := range m.Steps {
		if err := m.planBefore(ctx, step); err != nil {
			return m.about(step, err)
		}
	}
	return nil
}

// Changes reports whether Run has anything to write.
func (m *Migration) Changes() bool {
	return m.Copies() || m.Config != nil || slices.ContainsFunc(m.Steps, m.Retires)
}

// Copies reports whether Run has any state to copy.
func (m *Migration) Copies() bool {
	return slices.ContainsFunc(m.Steps, func(step *Step) bool { return step.Action == Copy || step.Action == Overwrite })
}

// CopiedEarlier reports a step whose destination is in use, and need not equal its source any more.
func (s *Step) CopiedEarlier() bool { return s.Action == Ahead || s.Action == Retired }

// Run copies what Check found, reads it back and plans it, and then writes any configuration and retires the sources.
func (m *Migration) Run(ctx context.Context) error {
	if m.opts.Txn.DryRun {
		return errors.New("cannot run a dry run")
	}
	for _, step := range m.Steps {
		if err := m.transfer(ctx, step); err != nil {
			return m.stopped(m.about(step, err))
		}
	}
	// Plans are slow, so they wait until no workspace is left behind.
	for _, step := range m.Steps {
		if err := m.planAfter(ctx, step); err != nil {
			return m.stopped(m.about(step, err))
		}
	}
	if err := m.confirmSources(ctx); err != nil {
		return m.stopped(err)
	}
	if err := m.writeConfig(ctx); err != nil {
		return m.stopped(err)
	}
	if err := m.recordMoves(); err != nil {
		return fmt.Errorf("%w\nEvery state is copied. The same command carries on from here", err)
	}
	for _, step := range m.Steps {
		if !m.Retires(step) {
			continue
		}
		if err := m.retire(ctx, step); err != nil {
			return fmt.Errorf("%w\nEvery state is copied, but not every source is retired. To retire the rest, repeat the migration with the old backend as its source", m.about(step, err))
		}
	}
	return nil
}

func (m *Migration) about(step *Step, err error) error {
	if len(m.Steps) == 1 {
		return err
	}
	return fmt.Errorf("workspace %s: %w", step.Workspace, err)
}

func (m *Migration) stopped(err error) error {
	if slices.ContainsFunc(m.Steps, (*Step).CopiedEarlier) {
		return fmt.Errorf("%w\nThe same command carries on from here", err)
	}
	done := 0
	states := 0
	for _, step := range m.Steps {
		if step.Done {
			done++
		}
		if step.Action != NoState {
			states++
		}
	}
	return fmt.Errorf("%w\nThe migration is unfinished: %d of %d copied and read back. The source was not changed, so keep using it. The same command carries on from here",
		err, done, states)
}
