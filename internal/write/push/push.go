// Package push proposes a whole state in place of the stored one: a file that was edited by hand, or an earlier version.
package push

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/tfsurgeon/tfsurgeon/internal/base/errkind"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/preview"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// Refusal is the JSON of a push that would take back someone's write.
type Refusal struct {
	StoredSerial uint64           `json:"stored_serial"`
	WouldChange  *preview.Preview `json:"would_change"`
}

// File proposes the pushed state, and gets consent for what it loses. There is a Refusal only with an error.
func File(ctx context.Context, w *pipeline.Write, push txn.Push, discards loss.Discards) (*Refusal, error) {
	side := w.Sides[0]
	losses := discards.Unnamed(w.Losses(side, push.File))
	notes, err := side.ProposePush(push)
	if refusal, ok := errors.AsType[*txn.PushRefusal](err); ok {
		return refuse(w, refusal, losses)
	}
	if err != nil {
		return nil, err
	}
	w.Notes = append(w.Notes, notes...)
	if encoding := push.File.Encoding(); encoding != "" && side.Changed() {
		w.Note("The file is " + encoding + ", and is stored as plain UTF-8.")
	}
	return nil, w.ConsentToLose(ctx, "Pushing this file", losses)
}

// refuse shows what an override would do to the stored state, and says how to override.
func refuse(w *pipeline.Write, refusal *txn.PushRefusal, losses []loss.Loss) (*Refusal, error) {
	var overrides []hint.Choice
	if refusal.OtherLineage {
		overrides = append(overrides, hint.IgnoreLineage.On())
	}
	var report *Refusal
	advice := "What is stored does not parse, so it cannot be compared whole. To push all the same"
	if refusal.Difference != nil {
		overrides = append(overrides, hint.ReplaceSerial.To(strconv.FormatUint(*refusal.StoredSerial, 10)))
		report = &Refusal{StoredSerial: *refusal.StoredSerial, WouldChange: preview.New(refusal.Difference, w.Session.Secrets(w.Sides[0].Target))}
		if err := report.print(w); err != nil {
			return report, err
		}
		advice = "Pull again and repeat your edit. Or, if you mean every change that is listed"
	}
	reason := refusal.Error()
	if len(losses) > 0 {
		reason += "\n" + loss.Choice("Pushing this file", losses).Stake
		overrides = append(overrides, loss.Answers(losses)...)
	}
	err := hint.Repeat(errors.New(reason), advice, overrides...)
	if refusal.Outdated {
		return report, errkind.Transient.Mark(err)
	}
	return report, err
}

func (r *Refusal) print(w *pipeline.Write) error {
	fmt.Fprintln(w.Screen(), w.Style.Bold("Pushing this file would make these changes. Any that you did not make takes back someone's work:"))
	if err := r.WouldChange.Text(w.Screen(), w.Style, preview.Full); err != nil {
		return err
	}
	location := w.Session.ShortPath(w.Sides[0].Target.Store.Location())
	fmt.Fprintf(w.Screen(), "%s: %s.\n", termtext.Line(location), r.WouldChange.Summary())
	return nil
}

// Version proposes one of the store's own versions again, whatever has been stored since.
func Version(ctx context.Context, w *pipeline.Write, push txn.Push, discards loss.Discards) error {
	side := w.Sides[0]
	if stored, err := w.State(side); err == nil && side.Stored != nil {
		push.ReplaceSerial = new(stored.Serial())
	}
	side.Purpose.Restores = &verify.Restore{Whole: true}
	notes, err := side.ProposePush(push)
	// With the serial given, only the lineage can be objected to.
	if _, refused := errors.AsType[*txn.PushRefusal](err); refused {
		err := fmt.Errorf("that version's lineage, %q, is not the stored state's", push.File.Lineage())
		return hint.With(err, "To restore it all the same, add %s", hint.IgnoreLineage)
	}
	if err != nil {
		return err
	}
	w.Notes = append(w.Notes, notes...)
	return w.ConsentToLose(ctx, "Restoring this version", discards.Unnamed(w.Losses(side, side.Candidate)))
}
