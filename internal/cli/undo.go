package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/restore"
	"github.com/tfsurgeon/tfsurgeon/internal/write/setwrite"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

func newUndoCommand(f *factory) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "undo [ID]",
		GroupID: groupChange,
		Short:   "Take back a transaction, with the files it wrote",
		Long: `Take back a transaction, by default the newest on this state that is still in
effect. Repeating the command goes further back; undoing an undo by its ID redoes.

The ID of a run across a set, run-..., takes back all of its transactions.

An undo is a new write with a higher serial. If the state has moved on, only
that transaction's own objects are reverted, or the undo is refused.

With version:ID, take back the write that made one of the store's own versions,
whoever made it. Losing an object that it added needs an answer, or --discard.

Undoing a repair or a push over a state that did not parse stores those exact
bytes again, which Terraform cannot use.`,
		Example: `  tfsurgeon undo
  tfsurgeon undo 3f9c --dry-run
  tfsurgeon undo version:3sL4kq`,
		Args:              arguments(0, 1),
		ValidArgsFunction: f.completeTransactions,
	}
	flags := addWriteFlags(cmd)
	keepFiles := cmd.Flags().Bool("keep-files", false, "leave alone the configuration that the transaction wrote")
	cmd.Flags().BoolVar(&flags.verbose, "verbose", false, "for a run across a set, show each state's own preview")
	var discards loss.Discards
	addDiscardFlag(cmd, &discards)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 1 && journal.IsRunID(args[0]) {
			return f.undoRun(cmd, flags, setwrite.Undo{ID: args[0], KeepFiles: *keepFiles, Discards: discards})
		}
		if len(args) == 1 && strings.HasPrefix(args[0], backend.VersionPrefix) {
			found, err := f.versionToUndo(cmd.Context(), strings.TrimPrefix(args[0], backend.VersionPrefix))
			if err != nil {
				return err
			}
			if found.Transaction == nil {
				return f.writeTo(cmd, flags, []locate.Target{found.Target}, func(ctx context.Context, w *write) error {
					return restore.Undo(ctx, w.Write, found, discards)
				})
			}
			args = []string{found.Transaction.ID} // The journal also knows its files and its other states.
		}
		record, err := f.recordToUndo(cmd.Context(), args)
		if err != nil {
			return err
		}
		targets, err := txn.UndoTargets(record, f.Named(cmd.Context()))
		if err != nil {
			return err
		}
		return f.writeTo(cmd, flags, targets, func(ctx context.Context, w *write) error {
			if txn.IsRetirement(record) {
				w.wayBack = "To retire it again, repeat the migration with --retire-source."
			}
			return w.Undo(ctx, record, *keepFiles, discards)
		})
	}
	return cmd
}

func (f *factory) recordToUndo(ctx context.Context, args []string) (*journal.Record, error) {
	if len(args) == 0 {
		return history.LatestToUndo(ctx, f.Session)
	}
	return history.FindToUndo(ctx, f.Session, args[0])
}

func (f *factory) versionToUndo(ctx context.Context, id string) (*history.VersionWrite, error) {
	target, err := f.pastTarget(ctx)
	if err != nil {
		return nil, err
	}
	return history.FindVersionWrite(ctx, f.Session, target, id)
}
