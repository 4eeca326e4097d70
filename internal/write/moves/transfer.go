package moves

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Transfer moves objects from the session's state to another.
type Transfer struct {
	Pairs []op.Pair
	// To is the destination's location, or "" for the same backend. ToWorkspace is its workspace.
	To, ToWorkspace string
	// Write runs the transaction.
	Write pipeline.Runner
	// Settle finishes or takes back the interrupted transactions on a state. It reports whether one of them now stands.
	Settle func(ctx context.Context, target locate.Target) (committed bool, err error)
}

// Run makes the move. If the same one was interrupted before, it goes on from there.
func (t Transfer) Run(ctx context.Context, sess *session.Session) error {
	source, err := sess.Target(ctx)
	if err != nil {
		return err
	}
	destination, err := t.destination(ctx, sess)
	if err != nil {
		return fmt.Errorf("the destination: %w", err)
	}
	if source.Store.Location() == destination.Store.Location() {
		err := fmt.Errorf("the destination is the source, %s", source.Store.Location())
		return hint.With(err, "To move within one state, leave out %s and %s.", hint.Destination, hint.ToWorkspace)
	}
	resumed, err := t.resume(ctx, sess, source, destination)
	if err != nil {
		return err
	}
	var leftOpen bool
	err = t.Write(ctx, []locate.Target{source, destination}, func(ctx context.Context, w *pipeline.Write) error {
		leftOpen = slices.ContainsFunc(w.Settled, func(s txn.Settlement) bool { return len(s.Doubled) > 0 })
		return Across(ctx, w, op.Transfer{Pairs: t.Pairs, Resume: resumed})
	})
	if err == nil && leftOpen {
		// This has finished the move that kept an earlier transaction open.
		_, err = t.Settle(ctx, source)
	}
	return err
}

// newStateExtensions tell a new state file from a mistyped directory, which may well be called example.com.
var newStateExtensions = []string{".tfstate", ".json"}

// destination may be a new file or URL, but a root module's workspace must exist.
func (t Transfer) destination(ctx context.Context, sess *session.Session) (locate.Target, error) {
	info, err := os.Stat(sess.InputPath(t.To))
	exists := err == nil
	isDir := exists && info.IsDir()
	target, err := sess.Locate(ctx, locate.Options{State: cmp.Or(t.To, sess.State), Workspace: t.ToWorkspace, Create: t.To != "" && !isDir})
	if err != nil {
		return target, hint.Renamed(err, map[hint.Setting]hint.Setting{hint.State: hint.Destination, hint.RootDir: hint.Destination, hint.Workspace: hint.ToWorkspace})
	}
	isNewFile := !exists && target.Type == ""
	if isNewFile && !slices.Contains(newStateExtensions, filepath.Ext(t.To)) {
		return target, fmt.Errorf("%s does not exist. Name a root module's directory or, to create a state file, a name that ends in .tfstate", t.To)
	}
	return target, nil
}

// resume settles an interrupted transaction between the two states, and reports whether its change now stands.
func (t Transfer) resume(ctx context.Context, sess *session.Session, source, destination locate.Target) (bool, error) {
	j, err := sess.Journal()
	if err != nil {
		return false, err
	}
	pending, err := j.Pending()
	interrupted := slices.ContainsFunc(pending, func(r *journal.Record) bool {
		return r.Touches(source.Store.Location()) && r.Touches(destination.Store.Location())
	})
	if err != nil || !interrupted {
		return false, err
	}
	return t.Settle(ctx, source)
}

// Across is ProposeTransfer, and also stores the new outputs that either root module reads from the other.
func Across(ctx context.Context, w *pipeline.Write, transfer op.Transfer) error {
	if err := ProposeTransfer(w, transfer); err != nil || !w.Changed() {
		return err
	}
	storeReadOutputs(ctx, w, w.Sides[0], w.Sides[1])
	return ctx.Err()
}

// ProposeTransfer moves objects from the write's first side to its second.
func ProposeTransfer(w *pipeline.Write, transfer op.Transfer) error {
	source := w.Sides[0]
	destination := w.Sides[1]
	if err := destination.StartLike(source); err != nil {
		return err
	}
	if _, err := w.State(destination); err != nil {
		return err
	}
	from := &op.Draft{Secrets: w.Session.Secrets(source.Target)}
	to := &op.Draft{Secrets: w.Session.Secrets(destination.Target)}
	err := w.Edit(source, func(giving *statefile.Editor) error {
		return destination.Edit(func(taking *statefile.Editor) error {
			from.Editor = giving
			to.Editor = taking
			return transfer.Apply(from, to)
		})
	})
	if err != nil {
		return err
	}
	w.Notes = append(w.Notes, from.Notes...)
	if destination.Stored == nil && destination.Changed() {
		w.Note(fmt.Sprintf("There is no state at %s yet, so this creates one.", w.Session.ShortPath(destination.Target.Store.Location())))
	}
	return w.Gives(source, destination)
}
