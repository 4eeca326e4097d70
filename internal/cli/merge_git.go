package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/merge"
)

// runGitDriver is what git runs with %O %A %B.
func (f *factory) runGitDriver(cmd *cobra.Command, flags *writeFlags, opts merge.Options, files merge.GitFiles) error {
	flags.yes = true
	// Ctrl-C at a question would end git too, which then leaves its copies of the state in the work tree.
	opts.Ask = nil
	f.refusedSettings = []hint.Setting{hint.Keep, hint.Ours, hint.Theirs} // Git gives the arguments.
	failure := f.mergeForGit(cmd, flags, opts, files)
	if failure == nil || flags.dryRun || exitCode(failure) == exitRetry {
		return failure
	}
	txnOptions, err := f.txnOptions(cmd, flags)
	if err == nil {
		err = files.MarkConflict(cmd.Context(), f.Session, txnOptions)
	}
	if err != nil {
		return fmt.Errorf("%w\nThe file could not be marked as conflicted: %w\nIt lacks the other branch's changes, so do not add it. Take the merge back with git", failure, err)
	}
	return fmt.Errorf("%w\nIn place of a merge, git gets both states between conflict markers, which Terraform refuses. To finish, run this in its root module, or add --state FILE:\n  tfsurgeon merge --git", failure)
}

func (f *factory) mergeForGit(cmd *cobra.Command, flags *writeFlags, opts merge.Options, files merge.GitFiles) error {
	branches, err := files.Read(cmd.Context(), f.Session, opts)
	if err != nil {
		return err
	}
	target, err := f.Locate(cmd.Context(), locate.Options{State: files.Ours})
	if err != nil {
		return err
	}
	return f.writeTo(cmd, flags, []locate.Target{target}, func(ctx context.Context, w *write) (err error) {
		w.wayBack = "This is a temporary file of git's, so only git can take the merge back. Run `tfsurgeon verify` afterwards."
		w.document, err = branches.Propose(ctx, w.Write)
		return err
	})
}
