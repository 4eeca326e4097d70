package restore

import (
	"context"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/push"
	"github.com/tfsurgeon/tfsurgeon/internal/write/revert"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// Undo proposes to take back the write that made a version, and keeps later writes.
// One that has a Transaction is better undone as that, with its files and other states.
func Undo(ctx context.Context, w *pipeline.Write, undone *history.VersionWrite, discards loss.Discards) error {
	name := undone.After.Name
	if undone.NoBefore != nil {
		return fmt.Errorf("cannot tell what %s changed: %w", name, undone.NoBefore)
	}
	fmt.Fprintf(w.Screen(), "Undoing %s\n", termtext.Line(name))
	side := w.Sides[0]
	before := undone.Before.State
	after := undone.After.State
	current, err := w.State(side)
	isUsable := err == nil && side.Stored != nil
	wayRound := "To bring back objects as they were before it: " + w.Session.Command(side.Target, "history", "restore", undone.Before.Name, "ADDR")
	switch {
	case after == nil && undone.Version.Current && !isUsable:
		return push.Version(ctx, w, txn.Push{File: before}, discards)
	case after == nil:
		return fmt.Errorf("%w, and %w\n%s", undone.Damage, revert.ErrMovedOn, wayRound)
	case !isUsable:
		return fmt.Errorf("cannot undo %s: a later write has deleted or damaged the state. Undo that first", name)
	case after.Lineage() == before.Lineage() && after.Serial() > before.Serial()+1:
		// `terraform state push` skips serials, so this need not mean that a version was deleted.
		w.Note(fmt.Sprintf("Warning: the serial rose from %d to %d. If versions between them were deleted, their changes are undone too.",
			before.Serial(), after.Serial()))
	}
	data, whole, err := revert.State(before, after, current)
	if err != nil {
		return fmt.Errorf("cannot undo %s: %w\n%s", name, err, wayRound)
	}
	proposal := txn.Proposal{State: data}
	if whole && before.Lineage() != after.Lineage() {
		proposal.Exception = "undo of a change of lineage"
	}
	// A write that put an old copy back has lowered the serial, which must not be used a second time.
	if whole && before.Serial() > current.Serial() {
		serial, err := txn.SerialAbove(before.Serial())
		if err != nil {
			return err
		}
		proposal = txn.Proposal{State: revert.WithSerial(before, serial), Exception: "undo of a write that lowered the serial"}
	}
	side.Purpose = verify.Purpose{Restores: &verify.Restore{Whole: whole, State: before.Text()}}
	if err := side.Propose(proposal); err != nil {
		return err
	}
	return w.ConsentToLose(ctx, "Undoing this write", discards.Unnamed(w.Losses(side, side.Candidate)))
}
