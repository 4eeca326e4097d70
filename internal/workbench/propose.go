package workbench

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/hcledit"
	"github.com/tfsurgeon/tfsurgeon/internal/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/op"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/internal/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/tffile"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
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

// Emit proposes to append blocks to a file of the root module, in place of any change to the state.
// A block that the file holds already is left out. The draft that made the blocks gives their notes and their purpose.
func (w *Write) Emit(ctx context.Context, side *txn.Side, name string, draft *op.Draft, blocks []hcledit.Block) error {
	for _, note := range draft.Notes {
		if !slices.Contains(w.Notes, note) {
			w.Notes = append(w.Notes, note)
		}
	}
	if expected := w.Intent.Expected; len(blocks) > 0 {
		w.Intent.Expected = func(c tfrun.Change) bool { return draft.Expects(c) || expected != nil && expected(c) }
		w.Intent.Averts = draft.Averts
	}
	dir, openTofu := cmp.Or(side.Target.RootDir, w.Bench.Dir), w.Bench.Runner(side.Target).IsOpenTofu(ctx)
	if err := tffile.CheckDestination(dir, name, openTofu); err != nil {
		return err
	}
	path, err := filepath.Abs(filepath.Join(dir, tffile.Destination(dir, name, openTofu)))
	if err != nil {
		return err
	}
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	existing := bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	var fresh []hcledit.Block
	for _, block := range blocks {
		if len(existing) == 0 || !bytes.Contains(existing, hcledit.Render(block)) {
			fresh = append(fresh, block)
		}
	}
	var proposal txn.Proposal
	if len(fresh) > 0 {
		proposal.Files = []txn.File{{Path: path, Content: hcledit.Append(content, hcledit.Render(fresh...)), Base: append([]byte{}, content...)}}
	}
	return side.Propose(proposal)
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
