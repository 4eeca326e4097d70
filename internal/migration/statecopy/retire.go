package statecopy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// This file is about the source once it has been copied: the journal's note of the move, and its retirement.

// checkSourceInUse refuses to copy a state that lives on in a third place, and has been written there.
func (m *Migration) checkSourceInUse(ctx context.Context, step *Step) error {
	move := step.earlier
	if move == nil || move.To.Location == step.Destination.Store.Location() || m.opts.Txn.ReuseSource {
		return nil
	}
	history := fmt.Sprintf("%s was migrated to %s on %s", move.From.Location, move.To.Location, move.Time.Format(time.DateOnly))
	var found reading
	successor, err := locate.Reopen(move.To, m.opts.Locate)
	if err == nil {
		found, _ = read(ctx, successor) // One that cannot be read is not known to be newer.
	}
	header := found.content.header
	if header.Lineage != move.Lineage || header.Serial <= step.State.header.Serial || step.Action == Present {
		m.warn(history + ". Make sure that nothing uses that copy")
		return nil
	}
	stake := history + ", and has been written there since. Migrate that state, or this copy would lack those changes."
	return &consent.RefusedError{Choice: consent.Choice{Stake: stake, Answers: []hint.Choice{hint.ReuseSource.On()}}}
}

// copiedAsItIs reports that the journal knows of a copy of this very source to this destination.
func (s *Step) copiedAsItIs() bool {
	move := s.earlier
	return move != nil && move.To.Location == s.Destination.Store.Location() && move.Serial == s.State.header.Serial
}

// isAhead reports a destination that has gone on from a copy of the source.
func (m *Migration) isAhead(step *Step) bool {
	found := step.Occupant
	if found == nil || !found.usable() {
		return false
	}
	if found.IsEmpty() && !step.State.IsEmpty() {
		return false // Retiring the source would leave its objects in no state.
	}
	source := step.State.header
	related := found.header.Lineage == source.Lineage
	if step.copiedAsItIs() {
		return related && found.header.Serial >= source.Serial
	}
	// The two must be compared, since the source may have been written after it was copied.
	readable := found.Problem == "" && step.State.Problem == ""
	return related && readable && found.header.Serial > source.Serial && !m.opts.Overwrite
}

// weighRetirement finds what only the source has, where the destination is ahead by its serial alone.
func (s *Step) weighRetirement(c *txn.Copy) error {
	losses := lossesOf(c.Source, c.Destination)
	if len(losses) == 0 {
		return nil
	}
	undone, err := c.WasUndone()
	if err != nil {
		return err
	}
	if undone {
		s.Action = Refuse // The undo brought an older version back, under a higher serial.
		return nil
	}
	s.losses = losses
	return nil
}

// Retires reports whether Run is to retire a step's source.
func (m *Migration) Retires(step *Step) bool {
	return m.opts.RetireSource && step.Action != NoState && step.Action != Retired && step.Action != Refuse
}

func (s *Step) checkRetirable() error {
	source := s.Source.Native()
	location := source.Store.Location()
	if bridged(source.Store) {
		err := fmt.Errorf("%s cannot be retired: it is reached through `state push`, which stores only a state that Terraform can load. "+
			"Lock that state or revoke the access to it instead", location)
		return hint.With(err, "Drop %s.", hint.RetireSource)
	}
	if terragrunt.InCache(location) {
		err := fmt.Errorf("%s cannot be retired: it is in Terragrunt's cache, where nothing is written. Delete the cache afterwards instead", location)
		return hint.With(err, "Drop %s.", hint.RetireSource)
	}
	return nil
}

// findFormerSources turns the steps of a root module that has been switched into those of the migrations that led it there.
func (m *Migration) findFormerSources() error {
	var steps []*Step
	for _, step := range m.Steps {
		moves, err := m.opts.Txn.Journal.MovesTo(step.Source.Store.Location())
		if err != nil {
			return err
		}
		for _, move := range moves {
			former, err := locate.Reopen(move.From, m.opts.Locate)
			if err != nil {
				return fmt.Errorf("the source: %w", err)
			}
			next := &Step{Workspace: step.Workspace, ToWorkspace: step.Workspace, Source: former.Native(), Destination: step.Source.Native()}
			steps = append(steps, next)
		}
	}
	if len(steps) == 0 {
		return fmt.Errorf("the root module uses %s already, and this machine's journal does not know where its state was before. "+
			"Name the old backend as the source: a URL, a file, or local:DIR", m.Steps[0].Source.Store.Location())
	}
	m.Steps = steps
	m.InPlace = false
	m.switched = true
	return nil
}

// recordMoves has later writes to the sources refused.
func (m *Migration) recordMoves() error {
	for _, step := range m.Steps {
		recorded := step.Transaction == "" && step.copiedAsItIs()
		if !step.Done || step.Action == Retired || recorded {
			continue
		}
		err := m.opts.Txn.Journal.RecordMove(journal.Move{
			From: step.Source.Place(), To: step.Destination.Place(),
			Lineage: step.State.header.Lineage, Serial: step.State.header.Serial,
			Time: time.Now().UTC(), Transaction: step.Transaction,
		})
		if err != nil {
			return fmt.Errorf("cannot record the migration in the journal: %w", err)
		}
	}
	return nil
}

// retire is a transaction of its own, so that it can be undone without touching the copy.
func (m *Migration) retire(ctx context.Context, step *Step) (err error) {
	source := step.Source.Native()
	source.Stale = nil // The backend block may be the new one by now.
	t, err := txn.Begin(ctx, m.opts.Txn, source)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.Close()) }()
	side := t.Sides[0]
	// Under the source's lock, no apply can come between these checks and the write.
	if !step.State.sameVersion(contentOf(side), step.Source.Store) {
		return changedError(step.Source)
	}
	kept, err := read(ctx, step.Destination)
	if err != nil {
		return err
	}
	emptied := kept.content.IsEmpty() && !step.State.IsEmpty()
	if !kept.content.usable() || emptied {
		return changedError(step.Destination)
	}
	if err := side.ProposeRetirement(step.Destination.Store.Location()); err != nil {
		return err
	}
	side.Verdict = cmp.Or(step.After, step.Before) // The next runs use the copy.
	record, err := t.Commit(ctx, txn.CommitOptions{})
	if err == nil {
		step.Retirement = record.ID
	}
	return err
}

// checkRetiredSource accepts a tombstone only as the sign that this very migration is done.
func checkRetiredSource(c *txn.Copy) error {
	_, retired := c.Source.State()
	if contentOf(c.Source).movedTo != c.Destination.Target.Store.Location() {
		return retired
	}
	if !contentOf(c.Destination).usable() {
		return fmt.Errorf("%w. But no usable state is there", retired)
	}
	return nil
}

// usable reports a state that its root module can load.
func (c Content) usable() bool {
	return c.Size > 0 && (c.Problem == "" || c.Problem == statefile.Encrypted)
}
