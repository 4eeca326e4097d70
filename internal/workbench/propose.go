package workbench

import (
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/op"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/internal/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Apply proposes the result of ops, and takes their notes and their purpose.
func (w *Write) Apply(side *txn.Side, ops ...op.Op) (*op.Draft, error) {
	return w.apply(side, w.Bench.Secrets(side.Target), ops)
}

func (w *Write) apply(side *txn.Side, policy secret.Policy, ops []op.Op) (*op.Draft, error) {
	draft := &op.Draft{Secrets: policy}
	err := w.Edit(side, func(editor *statefile.Editor) error {
		draft.Editor = editor
		return draft.Apply(ops...)
	})
	w.Notes, w.Intent.Expected = append(w.Notes, draft.Notes...), draft.Expects
	return draft, err
}

// State returns a side's stored state, or a fresh one, and keeps its secrets out of errors.
func (w *Write) State(side *txn.Side) (*statefile.State, error) {
	state, err := side.State()
	if err == nil {
		w.Bench.Protect(side.Target, state)
	}
	return state, err
}

// Edit proposes what change makes of a side's stored state, with the serial raised if it makes anything.
func (w *Write) Edit(side *txn.Side, change func(*statefile.Editor) error) error {
	if side.Stored == nil {
		return NoStateAt(side.Target)
	}
	if _, err := w.State(side); err != nil {
		return err
	}
	return side.Edit(change)
}

// Undo proposes to take back a transaction, in a Write that was begun on its txn.UndoTargets.
func (w *Write) Undo(record *journal.Record, keepFiles bool) error {
	for _, side := range w.Sides {
		_, _ = w.State(side) // for its secrets; an earlier undo may have stored damaged bytes
	}
	fmt.Fprintf(w.Screen(), "Undoing %s: %s\n", record.ID, render.Line(record.Command))
	undo, err := w.ProposeUndo(record, keepFiles)
	if err != nil {
		return err
	}
	w.Verifier, w.Reverts = undo.Verify, record.ID
	for _, warning := range undo.Warnings {
		w.Notes = append(w.Notes, "Warning: "+warning)
	}
	return nil
}
