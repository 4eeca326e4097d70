package cli

import (
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// showRun lists the transactions of a run across a set.
func showRun(f *factory, j *journal.Journal, id string) error {
	all, _ := j.List("") // An unreadable neighbour must not hide these.
	records, err := journal.InRun(all, id)
	if err != nil {
		return err
	}
	undone := txn.UndoneBy(all)
	if f.flags.json {
		var document historyDocument
		for _, r := range records {
			document.Transactions = append(document.Transactions, newTransactionDocument(j, r, undone[r.ID]))
		}
		return f.result(document)
	}
	fmt.Fprintf(f.out, "%s: %s\n\n", records[0].Run, termtext.Line(records[0].Command))
	var table termtext.Table
	// The state takes the place of the command, which is the same in every row.
	withState := func(cells []string, state string) []string { return append(cells[:len(cells)-1], state) }
	table.PaintedRow(f.style().Bold, withState(history.RecordColumns(), "STATE")...)
	for _, r := range records {
		state := r.States[len(r.States)-1]
		table.Row(withState(history.RecordCells(r, state, undone[r.ID]), f.ShortPath(state.Location))...)
	}
	return table.Write(f.out)
}

// byRun groups the records that belong to a run across a set.
func byRun(records []*journal.Record) map[string][]*journal.Record {
	runs := map[string][]*journal.Record{}
	for _, r := range records {
		if r.Run != "" {
			runs[r.Run] = append(runs[r.Run], r)
		}
	}
	return runs
}
