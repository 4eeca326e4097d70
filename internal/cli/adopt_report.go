package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/propose"
	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/base/errkind"
)

type adoptionDocument struct {
	Objects []propose.Adopted `json:"objects"`
}

// reportAdoption tells what became of each object, and returns their failures.
func reportAdoption(ctx context.Context, w *write, objects []engine.Object, emitted bool) error {
	var document adoptionDocument
	var errs []error
	for _, o := range objects {
		entry := propose.Adopted{Object: o}
		for _, warning := range o.Warnings {
			w.f.Warnf("%s: %s", o.Address, warning)
		}
		switch {
		case o.Err != nil:
			entry.Error = w.f.Describe(ctx, o.Err)
			errs = append(errs, adoptionError(o), propose.PrintRefusal(w.Screen(), w.Style, o))
		default:
			if emitted && o.Method == engine.ModeImport {
				w.Notes = append(w.Notes, "The next apply imports "+o.Address+". Review its plan first.")
			}
			errs = append(errs, propose.PrintAdoption(w.Screen(), w.Style, o))
			if !o.Verified {
				w.Notes = append(w.Notes, o.Address+" stays unverified whatever the plan says: nothing showed that it exists.")
			}
		}
		document.Objects = append(document.Objects, entry)
	}
	w.document = document
	return offerConsent(errors.Join(errs...), objects)
}

// adoptionError is an object's failure, with the exit code for its cause.
func adoptionError(o engine.Object) error {
	err := fmt.Errorf("cannot adopt %s: %w", o.Address, o.Err)
	for _, finding := range []error{engine.ErrDiffers, engine.ErrDependents, engine.ErrUnverified, engine.ErrUnread, engine.ErrNeedsBlock} {
		if errors.Is(err, finding) {
			return errkind.Undone.Mark(err)
		}
	}
	return err
}

// offerConsent turns a failure into a refusal of consent if unread values or updates caused it, so that the command which accepts them is shown.
func offerConsent(failure error, objects []engine.Object) error {
	answers := propose.Answers(objects)
	if failure == nil || len(answers) == 0 {
		return failure
	}
	return &consent.RefusedError{Choice: consent.Choice{Stake: failure.Error(), Answers: answers}}
}
