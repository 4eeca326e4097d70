package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/scriptrun"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// runTransfer is mv from the state that the global flags name to another.
func (opts moveOptions) runTransfer(cmd *cobra.Command, f *factory, flags *writeFlags, pairs []op.Pair) error {
	source, err := f.Target(cmd.Context())
	if err != nil {
		return err
	}
	destination, err := opts.destination(cmd.Context(), f)
	if err != nil {
		return fmt.Errorf("the destination: %w", err)
	}
	if source.Store.Location() == destination.Store.Location() {
		return usageErrorf("the destination is the source, %s; to move within one state, leave out --to and --to-workspace", source.Store.Location())
	}
	resumed, err := f.resumeTransfer(cmd, flags, source, destination)
	if err != nil {
		return err
	}
	var leftOpen bool
	err = f.writeTo(cmd, flags, []locate.Target{source, destination}, func(_ context.Context, w *write) error {
		leftOpen = slices.ContainsFunc(w.Settled, func(s txn.Settlement) bool { return len(s.Doubled) > 0 })
		return w.transfer(w.Sides[0], w.Sides[1], op.Transfer{Pairs: pairs, Resume: resumed})
	})
	if err == nil && leftOpen {
		// This has finished the move that kept an earlier transaction open.
		_, err = f.settleUnfinished(cmd, flags, source)
	}
	return err
}

// newStateExtensions tell a new state file from a mistyped directory, which may well be called example.com.
var newStateExtensions = []string{".tfstate", ".json"}

// destination may be a new file or URL, but a root module's workspace must exist.
func (opts moveOptions) destination(ctx context.Context, f *factory) (locate.Target, error) {
	info, err := os.Stat(f.InputPath(opts.to))
	create := opts.to != "" && (err != nil || !info.IsDir())
	target, resolveErr := f.Locate(ctx, locate.Options{State: cmp.Or(opts.to, f.State), Workspace: opts.toWorkspace, Create: create})
	if resolveErr == nil && err != nil && target.Type == "" && !slices.Contains(newStateExtensions, filepath.Ext(opts.to)) {
		return target, fmt.Errorf("%s does not exist. Name a root module's directory or, to create a state file, a name that ends in .tfstate", opts.to)
	}
	return target, scriptrun.Reworded(resolveErr, "--workspace", "--to-workspace")
}

// resumeTransfer settles an interrupted transaction between the two states, and reports whether its change now stands.
func (f *factory) resumeTransfer(cmd *cobra.Command, flags *writeFlags, source, destination locate.Target) (bool, error) {
	j, err := f.Journal()
	if err != nil {
		return false, err
	}
	pending, err := j.Pending()
	if err != nil || !slices.ContainsFunc(pending, func(r *journal.Record) bool {
		return r.Touches(source.Store.Location()) && r.Touches(destination.Store.Location())
	}) {
		return false, err
	}
	if flags.record != "" {
		return false, errors.New("an interrupted transaction must be settled before this is recorded; run `tfsurgeon repair`")
	}
	settled, err := f.settleUnfinished(cmd, flags, source)
	return slices.ContainsFunc(settled, func(s settledDocument) bool { return s.Status == string(journal.Committed) }), err
}

func (w *write) transfer(source, destination *txn.Side, transfer op.Transfer) error {
	if err := destination.StartLike(source); err != nil {
		return err
	}
	if _, err := w.State(destination); err != nil {
		return err
	}
	from, to := &op.Draft{Secrets: w.f.Secrets(source.Target)}, &op.Draft{Secrets: w.f.Secrets(destination.Target)}
	err := w.Edit(source, func(giving *statefile.Editor) error {
		return destination.Edit(func(taking *statefile.Editor) error {
			from.Editor, to.Editor = giving, taking
			return transfer.Apply(from, to)
		})
	})
	if err != nil {
		return err
	}
	if w.Notes = append(w.Notes, from.Notes...); destination.Stored == nil && destination.Changed() {
		w.Notes = append(w.Notes, fmt.Sprintf("There is no state at %s yet, so this creates one.", w.f.ShortPath(destination.Target.Store.Location())))
	}
	return w.Gives(source, destination)
}
