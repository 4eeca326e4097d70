package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/internal/txn"
)

func newHistoryCommand(f *factory) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:     "history [ID]",
		GroupID: groupLook,
		Short:   "List past transactions, or show one",
		Long: `List this state's transactions in the journal, newest first. With an ID, show
what that transaction changed and where its backups are.`,
		Example: `  tfsurgeon history
  tfsurgeon history 3f9c
  tfsurgeon history prune --keep 20`,
		Args:              arguments(0, 1),
		ValidArgsFunction: f.completeTransactions,
		RunE: func(cmd *cobra.Command, args []string) error {
			j, err := f.journal()
			if err != nil {
				return err
			}
			if len(args) == 1 {
				return showTransaction(f, j, args[0])
			}
			var records []*journal.Record
			if all {
				records, err = j.List("")
			} else {
				_, records, err = f.transactions(cmd.Context())
			}
			if err != nil && len(records) == 0 {
				return err
			} else if err != nil {
				f.warn("%v", err)
			}
			return listTransactions(f, j, records, all)
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "list the transactions on every state")
	cmd.AddCommand(newPruneCommand(f))
	return cmd
}

// transactions returns the location of the state that the global flags name, and its records, newest first.
func (f *factory) transactions(ctx context.Context) (string, []*journal.Record, error) {
	target, err := f.target(ctx)
	if err != nil {
		return "", nil, err
	}
	j, err := f.journal()
	if err != nil {
		return "", nil, err
	}
	records, err := j.List(target.Store.Location())
	return target.Store.Location(), records, err
}

func (f *factory) completeTransactions(cmd *cobra.Command, args []string, _ string) (choices []string, _ cobra.ShellCompDirective) {
	if len(args) == 0 {
		_, records, _ := f.transactions(cmd.Context())
		for _, r := range records {
			choices = append(choices, r.ID+"\t"+render.Line(r.Command))
		}
	}
	return choices, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

func listTransactions(f *factory, j *journal.Journal, records []*journal.Record, withLocation bool) error {
	undone := txn.UndoneBy(records)
	if f.flags.json {
		documents := make([]transactionDocument, len(records))
		for i, r := range records {
			documents[i] = newTransactionDocument(j, r, undone[r.ID])
		}
		return f.result(map[string][]transactionDocument{"transactions": documents})
	}
	if len(records) == 0 {
		_, err := fmt.Fprintln(f.errOut, "The journal has no transactions here.")
		return err
	}
	var table render.Table
	row := func(paint func(string) string, location string, cells ...string) {
		if withLocation {
			cells = append(cells, location)
		}
		table.PaintedRow(paint, cells...)
	}
	row(f.style().Bold, "STATE", "ID", "TIME", "SERIAL", "STATUS", "VERIFIED", "COMMAND")
	for _, r := range records {
		state, status := r.States[0], string(r.Status)
		if undone[r.ID] != "" {
			status = "undone"
		}
		row(nil, state.Location, r.ID, r.Time.Local().Format(time.DateTime), fmt.Sprintf("%d -> %d", state.SerialBefore, state.SerialAfter), status, verifiedBy(r), r.Command)
	}
	return table.Write(f.out)
}

func verifiedBy(r *journal.Record) string {
	if r.Verification.Verified {
		return r.Verification.Mode
	}
	return "no"
}

func newPruneCommand(f *factory) *cobra.Command {
	var keep journal.Retention
	var yes bool
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Delete old transactions and their backups",
		Long: `Delete finished transactions, on all states, with their backups. They can then
no longer be undone. One that either rule keeps is kept.`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if keep.Newest < 0 || keep.Age < 0 {
				return usageErrorf("--keep and --keep-for cannot be negative")
			}
			j, err := f.journal()
			if err != nil {
				return err
			}
			fmt.Fprintf(f.screen(), "This keeps each state's newest %s and all from the last %s, and deletes the other backups.\n", render.Count(keep.Newest, "transaction"), keep.Age)
			if proceed, err := f.approve(cmd.Context(), &writeFlags{yes: yes}); !proceed {
				return err
			}
			pruned, err := j.Prune(keep)
			fmt.Fprintf(f.screen(), "Deleted %s.\n", render.Count(len(pruned), "transaction"))
			if err != nil {
				return err
			}
			return f.result(map[string]int{"deleted": len(pruned)})
		},
	}
	cmd.Flags().IntVar(&keep.Newest, "keep", 20, "keep each state's newest `N` transactions")
	cmd.Flags().DurationVar(&keep.Age, "keep-for", 30*24*time.Hour, "keep all transactions younger than `DURATION`")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "delete without asking")
	return cmd
}
