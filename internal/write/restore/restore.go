// Package restore proposes writes that go back in time: a whole earlier state, some of its objects, or the reverse of
// a write that the store has a version of. Package timeline finds the names that it takes.
package restore

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/push"
	"github.com/tfsurgeon/tfsurgeon/internal/write/revert"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Request says what to bring back.
type Request struct {
	// From names a copy, as history.ReadOwn takes it.
	From string
	// Addresses are addresses or patterns. With none, the whole state is restored.
	Addresses []string
	// IgnoreLineage, AllowDuplicate and Discards are the user's word, as the flags of those names give it.
	IgnoreLineage, AllowDuplicate bool
	Discards                      loss.Discards
}

// Restore is a Request whose copy has been read.
type Restore struct {
	request Request
	// copies are tried in order, until one has the objects.
	copies []history.Named
}

// Find reads the copy of target that a request names. It takes no lock.
func Find(ctx context.Context, sess *session.Session, target locate.Target, request Request) (*Restore, error) {
	copies, err := history.ReadOwn(ctx, sess, target, request.From)
	if err != nil {
		return nil, err
	}
	return &Restore{request: request, copies: copies}, nil
}

// Propose fills a Write that was begun on the target, and gets consent for what it loses.
func (r *Restore) Propose(ctx context.Context, w *pipeline.Write) error {
	if len(r.request.Addresses) == 0 {
		whole := txn.Push{File: r.copies[0].State, IgnoreLineage: r.request.IgnoreLineage}
		return push.Version(ctx, w, whole, r.request.Discards)
	}
	side := w.Sides[0]
	if side.Stored == nil {
		return fmt.Errorf("no state is stored at %s to put those objects into. Leave out the addresses, to restore the whole copy", side.Target.Store.Location())
	}
	current, err := w.State(side)
	if err != nil {
		return err
	}
	from, restored, err := r.objects(current)
	if err != nil {
		return err
	}
	fmt.Fprintf(w.Screen(), "Restoring from %s, serial %d.\n", termtext.Line(from.Name), from.State.Serial())
	w.Notes = append(w.Notes, restored.Notes...)
	if restored.State == nil {
		return nil
	}
	if err := r.consentToTwins(ctx, w, restored.Twins); err != nil {
		return err
	}
	side.Purpose = verify.Purpose{
		Restores: &verify.Restore{State: from.State.Text()}, Expects: changesAt(restored.Places), AllowDuplicate: len(restored.Twins) > 0,
	}
	if err := side.Propose(txn.Proposal{Parsed: restored.State}); err != nil {
		return err
	}
	return w.ConsentToLose(ctx, "Restoring these objects", r.request.Discards.Unnamed(w.Losses(side, side.Candidate)))
}

// objects restores from the first copy that has them all.
func (r *Restore) objects(current *statefile.State) (from history.Named, restored revert.Restored, err error) {
	for _, from = range r.copies {
		if from.State.Lineage() != current.Lineage() && !r.request.IgnoreLineage {
			err := fmt.Errorf("the lineage of %s, %q, is not the stored state's", from.Name, from.State.Lineage())
			return from, restored, hint.With(err, "To restore from it all the same, add %s", hint.IgnoreLineage)
		}
		restored, err = revert.Objects(from.State, current, r.request.Addresses)
		if !errors.Is(err, statefile.ErrNotFound) {
			return from, restored, err
		}
	}
	return from, restored, fmt.Errorf("%s: %w\n`tfsurgeon history --object ADDR` lists the copies that have an object", from.Name, err)
}

func (r *Restore) consentToTwins(ctx context.Context, w *pipeline.Write, twins []string) error {
	if len(twins) == 0 || r.request.AllowDuplicate {
		return nil
	}
	stake := "Two addresses may then manage one object:\n  " + termtext.Text(strings.Join(twins, "\n  "))
	return w.Ask.Get(ctx, consent.Choice{Stake: stake, Question: "Are they different objects?", Answers: []hint.Choice{hint.AllowDuplicate.On()}})
}

// changesAt accepts whatever is planned for the restored objects themselves.
func changesAt(places []statefile.Ref) func(tfplan.Change) bool {
	restored := map[statefile.Ref]bool{}
	for _, place := range places {
		restored[place] = true
	}
	return func(c tfplan.Change) bool { return restored[c.StoredRef()] }
}
