package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/retype"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Apply proposes the result of ops, and takes their notes and their purpose.
func (w *Write) Apply(ctx context.Context, side *txn.Side, ops ...op.Op) (*op.Draft, error) {
	draft := &op.Draft{Secrets: w.PolicyFor(ctx, side, ops), Converter: w.Converter(ctx, side)}
	err := w.Edit(side, func(editor *statefile.Editor) error {
		draft.Editor = editor
		return draft.Apply(ops...)
	})
	w.Notes = append(w.Notes, draft.Notes...)
	w.noteUnmarkedSecret(side)
	side.Purpose.Expects = draft.Expects
	return draft, cmp.Or(ctx.Err(), err)
}

// PolicyFor is what ops need to know of a side's secrets and schemas.
func (w *Write) PolicyFor(ctx context.Context, side *txn.Side, ops []op.Op) secret.Policy {
	if slices.ContainsFunc(ops, op.ChangesValue) {
		return w.CheckingPolicy(ctx, side)
	}
	return w.Session.Secrets(side.Target)
}

// Converter changes the types of a side's objects. It is nil for a state that has no root module.
func (w *Write) Converter(ctx context.Context, side *txn.Side) op.Converter {
	state, err := side.State()
	if err != nil || side.Target.RootDir == "" {
		return nil
	}
	return retype.New(ctx, w.Session.Runner(side.Target), state)
}

// State returns a side's stored state, or a fresh one, and keeps its secrets out of errors.
func (w *Write) State(side *txn.Side) (*statefile.State, error) {
	state, err := side.State()
	if err == nil {
		w.Session.Protect(side.Target, state)
	}
	return state, err
}

// Edit proposes what change makes of a side's stored state, with the serial raised if it makes anything.
func (w *Write) Edit(side *txn.Side, change func(*statefile.Editor) error) error {
	if side.Stored == nil {
		return session.NoStateAt(side.Target)
	}
	if _, err := w.State(side); err != nil {
		return err
	}
	return side.Edit(change)
}

// Undo proposes to take back a transaction, in a Write that was begun on its txn.UndoTargets.
func (w *Write) Undo(ctx context.Context, record *journal.Record, keepFiles bool, discards loss.Discards) error {
	for _, side := range w.Sides {
		_, _ = w.State(side) // for its secrets; an earlier undo may have stored damaged bytes
	}
	fmt.Fprintf(w.Screen(), "Undoing %s: %s\n", record.ID, termtext.Line(record.Command))
	undo, err := w.ProposeUndo(ctx, record, keepFiles)
	if err != nil {
		return err
	}
	w.Reverts = record.ID
	for _, warning := range undo.Warnings {
		w.Notes = append(w.Notes, "Warning: "+warning)
	}
	return w.ConsentToLose(ctx, undo.Action, discards.Unnamed(undo.Losses))
}
