// Package merge joins a forked state into a stored one: it finds their base, settles conflicts, and proposes the result.
package merge

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/errkind"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/salvage"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// Options adjust a merge. The zero value looks for a base, and leaves every conflict open.
type Options struct {
	Answers
	// Base has no State unless the user gave one.
	Base                  history.Named
	TwoWay, IgnoreLineage bool
	Discards              loss.Discards
}

// Propose proposes to merge other into the write's state, and gets consent for what that loses.
// There may be a report even with an error.
func Propose(ctx context.Context, w *pipeline.Write, other history.Named, opts Options) (*Report, error) {
	if err := CheckBase(w.Sides[0], opts.Base, other); err != nil {
		return nil, err
	}
	report, err := Join(ctx, w, other, opts)
	if err != nil {
		return report, explainLineage(err)
	}
	return report, w.ConsentToLose(ctx, "This merge", opts.Discards.Unnamed(report.Unagreed))
}

func explainLineage(err error) error {
	if !errors.Is(err, diff.ErrLineage) {
		return err
	}
	return hint.With(err, "They may describe different infrastructure. To merge them all the same, add %s", hint.IgnoreLineage)
}

// CheckBase refuses a base that is newer than a side, as when the arguments are swapped.
func CheckBase(side *txn.Side, base, other history.Named) error {
	if side.Stored == nil || salvage.Unmark(side.Stored) != nil {
		return nil
	}
	ours, err := side.State()
	if err != nil || base.State == nil {
		return err
	}
	for _, fork := range []history.Named{{Name: "the state", State: ours}, other} {
		if base.State.Lineage() == fork.State.Lineage() && base.State.Serial() > fork.State.Serial() {
			err := fmt.Errorf("%s (serial %d) cannot descend from the base (serial %d)", fork.Name, fork.State.Serial(), base.State.Serial())
			return hint.With(err, "Name an older base, or use %s.", hint.TwoWay)
		}
	}
	return nil
}

// Join proposes the merge, and adds what must be said of it to the notes. The caller gets consent for Report.Unagreed.
// If conflicts stay open it shows them, proposes nothing, and returns the report with an error.
func Join(ctx context.Context, w *pipeline.Write, other history.Named, opts Options) (*Report, error) {
	side := w.Sides[0]
	if side.Stored == nil {
		return nil, fmt.Errorf("there is no state at %s to merge into; `tfsurgeon push` stores a first one", side.Target.Store.Location())
	}
	ours, conflicted, err := ourState(w, other)
	if err != nil {
		return nil, err
	}
	w.Session.Protect(side.Target, other.State)
	base := opts.Base
	if base.State == nil && !opts.TwoWay {
		own := history.Named{Name: "the state itself", Target: side.Target, State: ours}
		base = history.CommonAncestor(ctx, w.Session, w.Journal(), own, other)
	}

	policy := w.Session.Secrets(side.Target)
	chooser := newChooser(opts.Answers, policy)
	result, err := diff.Merge(ours, other.State, diff.MergeOptions{
		Base: base.State, IgnoreLineage: opts.IgnoreLineage,
		Choose: func(c diff.Conflict) diff.Side { return chooser.choose(ctx, c) },
	})
	if err := errors.Join(err, chooser.err); err != nil {
		return nil, err
	}
	report := newReport(base.Name, result, policy)
	if result.State == nil {
		fmt.Fprintln(w.Screen(), termtext.Line(report.basis()))
		open, err := report.printUnsettled(w.Screen(), w.Style)
		return report, errors.Join(chooser.checkUsed(), err, unsettledError(open))
	}
	if err := chooser.checkUsed(); err != nil {
		return report, err
	}

	w.Notes = append(w.Notes, report.notes(w.Session)...)
	if base.State == other.State {
		w.Note("The state descends from it.", w.Session.Hintf("To bring back what has been removed since, add %s.", hint.TwoWay))
	}
	if result.State == ours && !conflicted {
		return report, nil
	}
	provenBase := opts.Base.State == nil && base.State != nil
	report.Unagreed = chooser.unagreed(loss.Between(ours, result.State, policy), provenBase)
	if conflicted {
		w.Condensed = true // The marked file cannot be compared, so every object would count as added.
	}
	side.Purpose.Recorded = true
	exception := fmt.Sprintf("a merge with a state of serial %d ends above both", other.State.Serial())
	return report, side.Propose(txn.Proposal{Parsed: result.State, Exception: exception})
}

func unsettledError(open int) error {
	err := errors.New(termtext.Count(open, "conflict") + " to settle")
	err = hint.With(err, "Add %s or %s for each, or %s or %s for all.", hint.Keep.To("ADDR=ours"), hint.Keep.To("ADDR=theirs"), hint.Ours, hint.Theirs)
	return errkind.Undone.Mark(err)
}
