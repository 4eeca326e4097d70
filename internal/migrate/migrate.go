// Package migrate copies states from one location to another, bytes and lineage included.
//
// Resolve pairs the states, Check examines them all, and Run copies them one workspace at a time,
// each in a transaction of its own. What is left to do is always decided from the states alone.
package migrate

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/backend/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/hcledit"
	"github.com/tfsurgeon/tfsurgeon/internal/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/txn"
	"github.com/tfsurgeon/tfsurgeon/internal/verify"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Request names what to migrate.
type Request struct {
	// Source and Destination are as for locate, or local:DIR. They may hold credentials.
	Source, Destination string
	Workspace           string // the source's; "" is its own choice
	ToWorkspace         string // the destination's; "" is the source's name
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
	// InScript means that Discards come from a script, so that a refusal can offer no flag.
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

	losses   []loss.Loss // what the occupant has and the source lacks
	contexts contexts
}

// Migration is one source's move to one destination.
type Migration struct {
	Steps []*Step
	// InPlace means that the source is a root module whose backend is the destination already. It has no steps.
	InPlace  bool
	Warnings []string
	// Backend is the block that leads the source's root module to the copies. It is nil if there is no such module or block.
	Backend *Backend
	// Objection, unless it is "", says which workspace would not find its state behind that block.
	Objection string
	// Config is the edit that WriteConfig makes, and ConfigTransaction is set once it has been made.
	Config            *hcledit.FileEdit
	ConfigTransaction string

	opts                Options
	source, destination end
	allWorkspaces       bool
}

// Check examines and plans every step, and writes nothing. Unless it is a dry run, it tries each lock too.
func (m *Migration) Check(ctx context.Context) error {
	if m.InPlace {
		return nil
	}
	var occupied []*Step
	states := 0
	for _, step := range m.Steps {
		if err := m.examine(ctx, step); err != nil {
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
	if err := m.consentToLosses(ctx); err != nil {
		return err
	}
	if err := m.prepareConfig(ctx); err != nil {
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
	for _, step := range m.Steps {
		if step.Action == Copy || step.Action == Overwrite {
			return true
		}
	}
	return m.Config != nil
}

// Run copies what Check found, reads it back and plans it, and then writes any configuration.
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
	return nil
}

func (m *Migration) about(step *Step, err error) error {
	if len(m.Steps) == 1 {
		return err
	}
	return fmt.Errorf("workspace %s: %w", step.Workspace, err)
}

func (m *Migration) stopped(err error) error {
	done, states := 0, 0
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
