package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
)

func newHistoryCommand(f *factory) *cobra.Command {
	var all bool
	var mostVersions int
	var object string
	cmd := &cobra.Command{
		Use:     "history [ID]",
		GroupID: groupLook,
		Short:   "List past writes, show one, or follow an object",
		Long: `List this state's writes, newest first, with what each changed. They come from
the journal, from the store's own versions, as in a versioned bucket, and from
the backups beside a local file, so Terraform's writes are there too.

With a transaction's ID or version:ID, show that write. The start of an ID is enough.

With --object, list where an object appeared, changed, moved or went, each time
with the command that brings it back. That exits 2 if a copy cannot be read.`,
		Example: `  tfsurgeon history
  tfsurgeon history 3f9c
  tfsurgeon history --object aws_db_instance.main
  tfsurgeon history prune --keep 20`,
		Args:              arguments(0, 1),
		ValidArgsFunction: f.completeTransactions,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			j, err := f.Journal()
			if err != nil {
				return err
			}
			followsObject := cmd.Flags().Changed("object")
			choosesWrites := len(args) > 0 || all || cmd.Flags().Changed("versions")
			switch {
			case mostVersions < 0:
				return cmdline.Errorf("--versions cannot be negative")
			case followsObject && choosesWrites:
				return cmdline.Errorf("--object searches the whole history of one state, so it cannot go with an ID, --all or --versions")
			case followsObject:
				return showObjectHistory(ctx, f, object)
			case len(args) == 1 && strings.HasPrefix(args[0], backend.VersionPrefix):
				return showVersion(ctx, f, j, strings.TrimPrefix(args[0], backend.VersionPrefix))
			case len(args) == 1 && journal.IsRunID(args[0]):
				return showRun(f, j, args[0])
			case len(args) == 1:
				return showTransaction(ctx, f, j, args[0])
			case all:
				return listJournal(f, j, "")
			}
			return listPast(ctx, f, j, mostVersions)
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "list the transactions on every state")
	cmd.Flags().IntVar(&mostVersions, "versions", 20, "read the newest `N` versions, to say what each changed")
	cmd.Flags().StringVar(&object, "object", "", "follow the objects at `ADDR`, an address or a pattern, through every version")
	_ = cmd.RegisterFlagCompletionFunc("object", f.completeAddresses)
	cmd.AddCommand(newPruneCommand(f), newRestoreCommand(f))
	return cmd
}

func (f *factory) completeTransactions(cmd *cobra.Command, args []string, _ string) (choices []string, _ cobra.ShellCompDirective) {
	if len(args) == 0 {
		_, records, _ := history.Transactions(cmd.Context(), f.Session)
		for _, r := range records {
			choices = append(choices, r.ID+"\t"+termtext.Line(r.Command))
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
