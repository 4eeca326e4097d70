package txn

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/revert"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// UndoneBy maps each transaction that stands undone to the one that undid it. Records are newest first.
func UndoneBy(records []*journal.Record) map[string]string {
	undone := map[string]string{}
	for _, r := range records {
		if r.Status == journal.Committed && r.Reverts != "" && undone[r.ID] == "" {
			undone[r.Reverts] = r.ID
		}
	}
	return undone
}

// NextToUndo returns the newest transaction that is in effect and is no undo itself, or nil.
// So repeating an undo goes further back.
func NextToUndo(records []*journal.Record) *journal.Record {
	undone := UndoneBy(records)
	for _, r := range records {
		if r.Status == journal.Committed && r.Reverts == "" && undone[r.ID] == "" {
			return r
		}
	}
	return nil
}

// UndoTargets returns r's states in reverse, so that an object returns to one state before it leaves another.
func UndoTargets(r *journal.Record, opts locate.Options) ([]locate.Target, error) {
	var targets []locate.Target
	for _, state := range slices.Backward(r.States) {
		target, err := reopen(state, opts)
		if err != nil {
			return nil, err
		}
		if len(targets) > 0 && len(r.Files) > 0 && target.RootDir != "" {
			// The variables that the user gives are those of the root module that was split.
			target.SplitFrom = targets[0].RootDir
		}
		targets = append(targets, target)
	}
	return targets, nil
}

// Undo is a proposal that takes back one transaction.
type Undo struct {
	// Warnings must be shown before the question.
	Warnings []string
	// Losses need the user's consent. Action is the text that leads up to them, as loss.Choice takes it.
	Losses []loss.Loss
	Action string
}

// ProposeUndo proposes to take back r, in a transaction that was begun on its UndoTargets.
func (t *Txn) ProposeUndo(ctx context.Context, r *journal.Record, keepFiles bool) (*Undo, error) {
	undo := &Undo{}
	ofCopy := t.copyUndoOf(r)
	if ofCopy != nil {
		if err := ofCopy.checkSource(); err != nil {
			return nil, fmt.Errorf("cannot undo %s: %w", r.ID, err)
		}
	}
	if err := checkUndoOfReinstatement(r); err != nil {
		return nil, fmt.Errorf("cannot undo %s: %w", r.ID, err)
	}
	files := map[*Side][]File{}
	for _, file := range r.Files {
		if keepFiles {
			break
		}
		restored, err := t.restoredFile(r, file)
		if err != nil {
			return nil, err
		}
		side := t.sideHolding(file.Path)
		files[side] = append(files[side], restored)
	}
	for _, state := range r.States {
		side := t.side(state.Location)
		if side == nil {
			return nil, fmt.Errorf("%s has become a link to another file", state.Location)
		}
		if state.Digest != nil {
			if err := side.proposeDigestUndo(ctx, *state.Digest, undo); err != nil {
				return nil, fmt.Errorf("cannot undo %s: %w", r.ID, err)
			}
			continue
		}
		proposal, err := t.reverted(r, state, side, undo)
		if err != nil {
			return nil, fmt.Errorf("cannot undo %s: %w", r.ID, err)
		}
		proposal.Files = files[side]
		if state.After == nil {
			proposal.Migrating = true // The files may be a migration's backend block.
		}
		if err := side.Propose(proposal); err != nil {
			return nil, err
		}
		if err := side.checkBlocksStay(r); err != nil {
			return nil, err
		}
	}
	if ofCopy != nil {
		if err := ofCopy.weigh(undo); err != nil {
			return nil, fmt.Errorf("cannot undo %s: %w", r.ID, err)
		}
	}
	return undo, nil
}

func (t *Txn) reverted(r *journal.Record, state journal.State, side *Side, undo *Undo) (p Proposal, err error) {
	restore := &verify.Restore{}
	side.Purpose = verify.Purpose{Restores: restore}
	if state.After == nil {
		restore.Whole = true
		return p, nil
	}
	beforeBytes, beforeErr := t.load(r, state, state.Before)
	afterBytes, afterErr := t.load(r, state, state.After)
	current, currentErr := side.State()
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return p, err
	}
	if state.Exception == retireException {
		restore.Whole = true
		return side.reinstated(beforeBytes, afterBytes)
	}
	if currentErr != nil {
		if beforeBytes == nil || !bytes.Equal(afterBytes, side.Stored) {
			return p, currentErr
		}
		return undoDamagingUndo(restore, beforeBytes)
	}
	after := current
	if !side.same(afterBytes, side.Stored) {
		after, err = statefile.Parse(afterBytes)
		if err != nil {
			return p, fmt.Errorf("%w: it no longer holds the damaged bytes that were stored then", revert.ErrMovedOn)
		}
	}
	before, err := formerState(beforeBytes, after)
	if err != nil && side.rewriter != nil {
		return p, err
	}
	if err != nil {
		// Damaged bytes cannot be reverted object by object, so nothing but the serial may have changed.
		if _, whole, _ := revert.State(after, after, current); !whole {
			return p, fmt.Errorf("%w, and the state before cannot be read (%w), so storing it again would lose the later writes. Undo those first; its bytes are in %s",
				revert.ErrMovedOn, err, t.Journal().Path(r, state.Before))
		}
		undo.Warnings = append(undo.Warnings, fmt.Sprintf("this stores the exact bytes from before that transaction in %s, and they are damaged: %v.\n"+
			"Terraform cannot use them, and the serial is not raised. Undoing this undo by its ID brings back the readable state.", state.Location, err))
		return Proposal{damaged: beforeBytes, Exception: "undo to a state that does not parse"}, nil
	}
	if isCopy(r) && side.isVacated(before, after, current) {
		before = statefile.NewLike(after)
	}
	p.State, restore.Whole, err = revert.State(before, after, current)
	if err != nil {
		if beforeBytes == nil {
			return p, err
		}
		return p, fmt.Errorf("%w\nThe state before it is in %s. Compare it with `tfsurgeon diff`, or read a value from it with `tfsurgeon show --state`",
			err, t.Journal().Path(r, state.Before))
	}
	if encoding := before.Encoding(); encoding != "" {
		undo.Warnings = append(undo.Warnings, fmt.Sprintf("the state was stored as %s, and comes back as plain UTF-8. The exact bytes are in %s", encoding, t.Journal().Path(r, state.Before)))
	}
	restore.State = before.Text()
	if before.Lineage() != after.Lineage() {
		p.Exception = "undo of a change of lineage"
	}
	return p, nil
}

// undoDamagingUndo takes back an undo that stored damaged bytes.
func undoDamagingUndo(restore *verify.Restore, backup []byte) (p Proposal, err error) {
	before, err := statefile.Parse(backup)
	if err != nil {
		return p, err
	}
	p.Exception = "undo over a state that does not parse"
	restore.State = before.Text()
	p.State, restore.Whole, err = revert.State(before, before, before) // raises the serial
	return p, err
}

// formerState parses a backup. Where no state was stored, it makes an empty one of the same lineage.
func formerState(backup []byte, after *statefile.State) (*statefile.State, error) {
	if backup != nil {
		return statefile.Parse(backup)
	}
	editor, err := statefile.NewLike(after).Edit()
	if err != nil {
		return nil, err
	}
	editor.SetLineage(after.Lineage())
	empty, err := editor.Bytes()
	if err != nil {
		return nil, err
	}
	return statefile.Parse(empty)
}
