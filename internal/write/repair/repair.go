// Package repair examines a stored state with all that is known around it, and proposes its cures.
package repair

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/crosscheck"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/salvage"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Options say which cures to take.
type Options struct {
	Decide doctor.Decide
	// Overruled and Declined are those of doctor.Recovery.
	Overruled func(doctor.Code) bool
	Declined  func(doctor.Finding) bool
	// Restore, unless nil, is the only backup on offer.
	Restore      *salvage.Backup
	FetchSchemas bool
	// FileExists tells an empty file from no state. Look before locking, since the lock creates the file.
	FileExists bool
}

// Result is a cured state that is not proposed yet.
type Result struct {
	Report

	stored, cured *statefile.State // nil if it does not parse
	serial        uint64           // the highest in the stored bytes
}

// FindCures cures the first side's state in memory. It fails with backend.ErrNoState if there is neither a state nor a backup.
func FindCures(ctx context.Context, w *pipeline.Write, opts Options) (*Result, error) {
	sess := w.Session
	side := w.Sides[0]
	stored, err := w.State(side)
	if problem, ok := errors.AsType[*statefile.ParseError](err); ok && problem.Problem == statefile.Encrypted {
		return nil, err
	}
	if err != nil || side.Stored == nil {
		stored = nil
	}
	recovery := doctor.Recovery{
		Overruled: opts.Overruled, Declined: opts.Declined, Merge: crosscheck.GitMerge(ctx, side.Target.Store.Location()),
		Backups: sync.OnceValue(func() []salvage.Backup {
			if opts.Restore != nil {
				return []salvage.Backup{*opts.Restore}
			}
			return history.Backups(ctx, sess, side.Target)
		}),
	}
	if side.Stored == nil && !opts.FileExists && len(recovery.Backups()) == 0 {
		return nil, session.NoStateAt(side.Target)
	}
	damaged := side.Stored
	if opts.Restore != nil && HoldsNothing(damaged) {
		damaged = nil
	}
	outcome, serial, err := recovery.Repair(damaged, opts.Decide, Setting(ctx, sess, side.Target, opts.FetchSchemas).Checks()...)
	if err != nil {
		return nil, err
	}
	cured, err := statefile.Parse(outcome.Data)
	if err == nil {
		sess.Protect(side.Target, cured)
	}
	outcome.NameValues(sess.Secrets(side.Target))
	loads := err == nil && (len(outcome.Steps) == 0 || !anyError(doctor.Structure(cured)))
	return &Result{newReport(outcome, loads), stored, cured, serial}, nil
}

// HoldsNothing reports a state with no objects and no outputs, as Terraform may write where one was lost.
func HoldsNothing(data []byte) bool {
	state, err := statefile.Parse(data)
	return err == nil && len(state.Objects())+len(state.Outputs()) == 0 && doctor.Healthy(doctor.Structure(state))
}

// ProposeCures proposes the cured state, if there are any Cures.
func ProposeCures(ctx context.Context, w *pipeline.Write, r *Result) error {
	if len(r.Cures) == 0 {
		return nil
	}
	side := w.Sides[0]
	serial := max(r.serial, r.cured.Serial())
	if r.stored != nil {
		serial = max(serial, r.stored.Serial())
	} else {
		serial = max(serial, history.HighestSerial(ctx, w.Session, side.Target, r.cured.Lineage()))
		w.Condensed = true
	}
	side.Purpose.Repairs = true
	w.Notes = append(w.Notes, repairNotes(side.Stored, r.stored)...)
	return proposeCured(side, r.stored, r.cured, serial)
}

// UnchosenLosses returns what the proposed cures lose of a file that does not parse, beyond what their options
// plainly say. Choosing one side of a conflict gives up the other's objects, but not the only copy of a value,
// and choosing a backup says nothing of what was stored after it.
func UnchosenLosses(w *pipeline.Write, r *Result) []loss.Loss {
	chosen := slices.IndexFunc(r.Cures, func(step doctor.Step) bool { return step.Option != "" })
	if r.stored != nil || chosen < 0 {
		return nil
	}
	side := w.Sides[0]
	losses := w.Losses(side, r.cured)
	return slices.DeleteFunc(losses, func(l loss.Loss) bool {
		return slices.ContainsFunc(r.Cures, func(step doctor.Step) bool {
			if step.Option == "" {
				return false
			}
			if step.Finding.Address != "" {
				return step.Finding.Address == l.Ref.String()
			}
			return l.Kind == loss.Object && step.Option != salvage.Restore
		})
	})
}

// proposeCured proposes a state with a serial above the highest that was seen.
func proposeCured(side *txn.Side, stored, cured *statefile.State, highest uint64) error {
	serial, err := txn.SerialAbove(highest)
	if err != nil {
		return err
	}
	if cured.Version() < 4 && serial > math.MaxInt64 {
		return errors.New("the serial is the highest that this format version can hold, and cannot be raised")
	}
	// An Editor would refuse some states that Terraform loads.
	text := cured.Text()
	root := jsonspan.NewCursor(text).Skip()
	order := []string{"version", "terraform_version", "serial", "lineage", "outputs", "resources", "modules"}
	stamped := jsonspan.StyleOf(text).SetField(root.Of(text), "serial", fmt.Append(nil, serial), order)
	proposal := txn.Proposal{State: jsonspan.Splice(text, jsonspan.Patch{Span: root, Text: jsonspan.Rope{stamped}})}
	switch {
	case stored == nil:
		proposal.Exception = "repair of a state that does not parse"
	case stored.Lineage() != cured.Lineage() || stored.Serial() != highest:
		proposal.Exception = "repair of the serial or lineage"
	}
	return side.Propose(proposal)
}

// repairNotes says what the preview cannot show, and where an undo would not give back the same bytes.
func repairNotes(data []byte, stored *statefile.State) []string {
	switch {
	case len(data) == 0:
		return []string{"An undo has to raise the serial, so it would leave a state with no objects, not an empty file. " +
			"`tfsurgeon history ID` will list no backup, since there are no bytes to keep."}
	case stored == nil:
		return []string{"What is stored cannot be compared, so every object counts as added. The backup keeps its bytes."}
	case stored.Encoding() != "":
		return []string{"An undo has to raise the serial, so it would store plain UTF-8, not " + stored.Encoding() + ". " +
			"`tfsurgeon history ID` names the backup with the exact original bytes."}
	}
	return nil
}
