package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

func newHistoryCommand(f *factory) *cobra.Command {
	var all bool
	var mostVersions int
	cmd := &cobra.Command{
		Use:     "history [ID]",
		GroupID: groupLook,
		Short:   "List past transactions, or show one",
		Long: `List this state's transactions in the journal, newest first. With an ID, show
what that transaction changed and where its backups are.

Where the store keeps versions of its own, as a versioned bucket does, they are
listed too. Compare one with 'diff version:ID'; store it again with 'history restore'.`,
		Example: `  tfsurgeon history
  tfsurgeon history 3f9c
  tfsurgeon history prune --keep 20`,
		Args:              arguments(0, 1),
		ValidArgsFunction: f.completeTransactions,
		RunE: func(cmd *cobra.Command, args []string) error {
			j, err := f.Journal()
			if err != nil {
				return err
			}
			if len(args) == 1 {
				return showTransaction(cmd.Context(), f, j, args[0])
			}
			if mostVersions < 0 {
				return cmdline.Errorf("--versions cannot be negative")
			}
			var location string
			var versions []backend.Version
			if !all {
				target, err := f.Target(cmd.Context())
				if err != nil {
					return err
				}
				location = target.Store.Location()
				if mostVersions > 0 {
					versions = history.Versions(cmd.Context(), f.Session, target)
				}
			}
			records, err := j.List(location)
			if err != nil && len(records) == 0 {
				return err
			} else if err != nil {
				f.Warnf("%v", err)
			}
			shown := versions[:min(mostVersions, len(versions))]
			if f.flags.json {
				return f.result(newHistoryDocument(j, records, shown))
			}
			return errors.Join(listTransactions(f, records, location), listVersions(f, shown, len(versions)))
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "list the transactions on every state")
	cmd.Flags().IntVar(&mostVersions, "versions", 20, "list the newest `N` of the store's own versions")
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

type historyDocument struct {
	Transactions []transactionDocument `json:"transactions"`
	Versions     []versionDocument     `json:"versions"`
}

func newHistoryDocument(j *journal.Journal, records []*journal.Record, versions []backend.Version) historyDocument {
	undone := txn.UndoneBy(records)
	document := historyDocument{}
	for _, r := range records {
		document.Transactions = append(document.Transactions, newTransactionDocument(j, r, undone[r.ID]))
	}
	for _, v := range versions {
		document.Versions = append(document.Versions, versionDocument(v))
	}
	return document
}

// listTransactions gives the serials of the state at only or, if that is "", a row for each state of each transaction.
func listTransactions(f *factory, records []*journal.Record, only string) error {
	undone := txn.UndoneBy(records)
	if len(records) == 0 {
		_, err := fmt.Fprintln(f.errOut, "The journal has no transactions here.")
		return err
	}
	var table termtext.Table
	row := func(paint func(string) string, location string, cells ...string) {
		if only == "" {
			cells = append(cells, location)
		}
		table.PaintedRow(paint, cells...)
	}
	row(f.style().Bold, "STATE", history.RecordColumns()...)
	for _, r := range records {
		for _, state := range r.States {
			if only == "" || state.Location == only {
				row(nil, state.Location, history.RecordCells(r, state, undone[r.ID])...)
			}
		}
	}
	return table.Write(f.out)
}
