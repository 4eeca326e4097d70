package txn

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/tombstone"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/revert"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// This file guards a migration's copy, which may be the state in use by now. No plan objects to its undo.

// copyUndo is an undo that takes a copy away.
type copyUndo struct {
	txn                 *Txn
	undone              *journal.Record
	source, destination *Side
}

// copyUndoOf is nil unless r made a copy, or brought one back.
func (t *Txn) copyUndoOf(r *journal.Record) *copyUndo {
	copied := r
	if !isCopy(r) {
		var takenAway bool
		copied, takenAway = t.copyBehind(r)
		if copied == nil || takenAway {
			return nil
		}
	}
	source := t.side(copied.States[0].Location)
	destination := t.side(copied.States[1].Location)
	if source == nil || destination == nil {
		return nil // ProposeUndo reports that.
	}
	return &copyUndo{txn: t, undone: r, source: source, destination: destination}
}

// checkSource refuses to take away the only state that there is.
func (c *copyUndo) checkSource() error {
	if err := c.destination.checkNotMigratedOn(); err != nil {
		return err
	}
	if tombstone.Read(c.source.Stored) != nil {
		return fmt.Errorf("it copied %s, which has been retired, so %s has the only record of those objects. "+
			"Undo the retirement first, or migrate the other way", c.source.location(), c.destination.location())
	}
	if len(c.source.Stored) == 0 {
		return fmt.Errorf("it copied %s, which is gone, so %s has the only record of those objects. "+
			"To go back, migrate the other way", c.source.location(), c.destination.location())
	}
	return nil
}

// weigh adds to undo what the destination's proposal would lose.
func (c *copyUndo) weigh(undo *Undo) error {
	written, err := c.written()
	if err != nil {
		return err
	}
	current, err := c.destination.State()
	if err != nil {
		return c.checkCiphertext(written)
	}
	result := c.destination.Candidate
	if result == nil {
		result = statefile.New()
	}
	losses := loss.Between(current, result, secret.Policy{})
	reason := c.signOfUse(written, current)
	if reason == "" {
		reason = fmt.Sprintf("%s no longer holds all that was copied from it.", c.source.location())
		losses = c.lackedBySource(losses, current)
	}
	if len(losses) == 0 || !c.destination.Changed() {
		undo.Warnings = append(undo.Warnings, fmt.Sprintf("this takes the copy out of %s. If a root module has been switched to it, migrate the other way instead", c.destination.location()))
		return nil
	}
	undo.Losses = losses
	undo.Action = reason + " To go back, migrate the other way.\nUndoing the copy"
	return nil
}

// written is what the undone transaction stored in the destination.
func (c *copyUndo) written() ([]byte, error) {
	for _, state := range c.undone.States {
		if state.Location == c.destination.location() {
			return c.txn.load(c.undone, state, state.After)
		}
	}
	return nil, nil
}

// checkCiphertext lets a copy whose objects cannot be read go only while nothing suggests that it is needed.
func (c *copyUndo) checkCiphertext(written []byte) error {
	if keys, ok := c.source.Target.Store.(backend.Decrypter); ok {
		var err error
		written, err = keys.Decrypt(context.Background(), written)
		if err != nil {
			return err
		}
	}
	if c.source.same(written, c.source.Stored) && !c.sourceIsSwitched() {
		return nil
	}
	return fmt.Errorf("%s or its backend block has changed since, and what only %s records cannot be told. To go back, migrate the other way",
		c.source.location(), c.destination.location())
}

// signOfUse says why the destination may be the state in use, or is "".
func (c *copyUndo) signOfUse(written []byte, current *statefile.State) string {
	if !isAsWritten(written, current) {
		return fmt.Sprintf("%s has been written since the copy was made, so it is in use.", c.destination.location())
	}
	if c.sourceIsSwitched() {
		return fmt.Sprintf("The backend of %s has been changed since, so the copy may be in use.", c.source.Target.RootDir)
	}
	if owner := c.destination.Target.RootDir; owner != "" && owner != c.source.Target.RootDir {
		return fmt.Sprintf("The copy is the state of %s, whose next apply would create its objects again.", owner)
	}
	return ""
}

// isAsWritten reports a state in which nothing but the serial has changed.
func isAsWritten(written []byte, current *statefile.State) bool {
	copied, err := statefile.Parse(written)
	if err != nil {
		return false
	}
	_, unchanged, _ := revert.State(copied, copied, current)
	return unchanged
}

// sourceIsSwitched reports a root module that leads to the copy, or will after its next init.
func (c *copyUndo) sourceIsSwitched() bool {
	source := c.source.Target
	if source.RootDir == "" {
		return false
	}
	opts := c.txn.opts.Locate
	opts.State = source.RootDir
	opts.Workspace = source.Workspace
	opts.Create = true
	now, err := locate.Resolve(opts)
	if err != nil {
		return errors.As(err, new(*locate.UndecidedError))
	}
	changed := now.Stale != nil && !now.Stale.Unready
	return changed || now.Store.Location() == c.destination.location()
}

func (c *copyUndo) lackedBySource(losses []loss.Loss, current *statefile.State) []loss.Loss {
	source, err := c.source.State()
	if err != nil {
		return losses
	}
	lacked := map[string]bool{}
	for _, l := range loss.Between(current, source, secret.Policy{}) {
		lacked[l.Ref.String()] = true
	}
	return slices.DeleteFunc(losses, func(l loss.Loss) bool { return !lacked[l.Ref.String()] })
}

// isVacated reports that undoing an unused copy would leave an empty, later version of the source. That is what a
// destroy leaves, so the undo must start a new lineage, by which any machine can tell that the place is free.
func (s *Side) isVacated(before, copied, current *statefile.State) bool {
	wasEmpty := len(before.Objects())+len(before.Outputs()) == 0
	wasEarlierVersion := before.Lineage() == copied.Lineage() && before.Serial() <= copied.Serial()
	if !wasEmpty || !wasEarlierVersion {
		return false
	}
	_, unchanged, _ := revert.State(copied, copied, current)
	return unchanged
}
