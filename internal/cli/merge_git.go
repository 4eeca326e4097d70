package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/salvage"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const (
	gitBaseName   = "git's common ancestor"
	gitTheirsName = "the other branch"
)

// runGitDriver takes %O %A %B. Git keeps %A whatever the outcome, so after a failure that must not pass for a merged state.
func (f *factory) runGitDriver(cmd *cobra.Command, flags *writeFlags, opts mergeOptions, args []string) error {
	err := f.mergeForGit(cmd, flags, opts, args)
	if err == nil || flags.dryRun || exitCode(err) == exitRetry {
		return err
	}
	if markErr := f.markConflict(cmd, flags, args); markErr != nil {
		return fmt.Errorf("%w\nThe file could not be marked as conflicted: %w\nIt lacks the other branch's changes, so do not add it. Take the merge back with git", err, markErr)
	}
	return fmt.Errorf("%w\nIn place of a merge, git gets both states between conflict markers, which Terraform refuses. To finish, run this in its root module, or add --state FILE:\n  tfsurgeon merge --git", err)
}

// mergeForGit merges THEIRS into OURS. Git gives an empty BASE for a file that both branches added.
func (f *factory) mergeForGit(cmd *cobra.Command, flags *writeFlags, opts mergeOptions, args []string) error {
	ctx := cmd.Context()
	info, err := os.Stat(f.InputPath(args[0]))
	if err != nil {
		return err
	}
	opts.twoWay = opts.twoWay || info.Size() == 0
	if !opts.twoWay {
		if opts.base, err = f.readLocated(ctx, locate.Options{State: args[0]}); err != nil {
			return err
		}
		opts.base.name = gitBaseName
	}
	other, err := f.readLocated(ctx, locate.Options{State: args[2]})
	if err != nil {
		return err
	}
	other.name = gitTheirsName
	target, err := f.Locate(ctx, locate.Options{State: args[1]})
	if err != nil {
		return err
	}
	flags.yes = true
	opts.forGit = true
	opts.keptByGit = true
	return f.writeTo(cmd, flags, []locate.Target{target}, func(ctx context.Context, w *write) error {
		w.wayBack = "This is a temporary file of git's, so only git can take the merge back. Run `tfsurgeon verify` afterwards."
		return opts.propose(ctx, w, other)
	})
}

func (f *factory) markConflict(cmd *cobra.Command, flags *writeFlags, args []string) error {
	base, err := textenc.MaxState.ReadFile(f.InputPath(args[0]))
	if err != nil {
		return err
	}
	theirs, err := textenc.MaxState.ReadFile(f.InputPath(args[2]))
	if err != nil {
		return err
	}
	// An interrupted merge leaves a conflict too.
	ctx := context.WithoutCancel(cmd.Context())
	target, err := f.Locate(ctx, locate.Options{State: args[1]})
	if err != nil {
		return err
	}
	flags.yes = true
	opts, err := f.txnOptions(cmd, flags)
	if err != nil {
		return err
	}
	return txn.MarkConflict(ctx, opts, target, base, theirs)
}

// finishGitMerge merges the states that the driver left between conflict markers.
func (opts mergeOptions) finishGitMerge(ctx context.Context, w *write) error {
	side := w.Sides[0]
	marked := salvage.Unmark(side.Stored)
	if marked == nil {
		return fmt.Errorf("%s holds no conflict that the merge driver left. For one that git marked itself, run `tfsurgeon repair`", w.f.ShortPath(side.Target.Store.Location()))
	}
	theirs, err := statefile.Parse(marked.Theirs)
	if err != nil {
		return fmt.Errorf("the other branch's state: %w\n`tfsurgeon repair` says what can be kept of it", err)
	}
	opts.twoWay = opts.twoWay || len(marked.Base) == 0
	if !opts.twoWay {
		opts.base.name = gitBaseName
		if opts.base.state, err = statefile.Parse(marked.Base); err != nil {
			return fmt.Errorf("%s: %w\nTo merge without it, add --two-way", gitBaseName, err)
		}
	}
	opts.keptByGit = true
	return opts.propose(ctx, w, namedState{name: gitTheirsName, state: theirs})
}

// ourState is the stored state or, in a conflict that the driver left with other, our side of that.
func (w *write) ourState(side *txn.Side, other namedState) (ours *statefile.State, conflicted bool, err error) {
	marked := salvage.Unmark(side.Stored)
	if marked == nil {
		ours, err = w.State(side)
		return ours, false, err
	}
	theirs, err := statefile.Parse(marked.Theirs)
	if err != nil || !diff.Compare(theirs, other.state).Empty() {
		return nil, true, errors.New("the state holds an unfinished merge with another branch. Finish that first: tfsurgeon merge --git")
	}
	if ours, err = statefile.Parse(marked.Ours); err != nil {
		return nil, true, fmt.Errorf("our branch's state: %w", err)
	}
	w.f.Protect(side.Target, ours)
	return ours, true, nil
}
