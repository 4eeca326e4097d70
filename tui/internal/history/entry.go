package history

import (
	"path/filepath"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/timeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// entry is one write: a transaction, a copy of the state, or both.
type entry struct {
	timeline.Write
	undoneBy string
	row      string
}

// tabulate gives the serials of the state at location, which need not be a transaction's first.
func tabulate(log *timeline.Log, location string) (heading string, entries []entry) {
	var table termtext.Table
	columns := history.RecordColumns()
	columns[len(columns)-1] = "WHAT"
	table.Row(columns...)
	undone := txn.UndoneBy(log.Records)
	hasCopies := log.HasCopies()
	for _, write := range log.Writes() {
		switch r := write.Record; {
		case r != nil:
			state, _ := r.StateAt(location)
			cells := history.RecordCells(r, state, undone[r.ID])
			cells[len(cells)-1] = strings.TrimPrefix(r.Command, "tfsurgeon ")
			table.Row(cells...)
			entries = append(entries, entry{Write: write, undoneBy: undone[r.ID]})
		case hasCopies:
			e := write.Entry
			table.Row(shortName(e), e.TimeText(), e.SerialText(), kindOf(e), "", e.Summary())
			entries = append(entries, entry{Write: write})
		}
	}
	heading, rows := tableLines(&table)
	for i := range entries {
		entries[i].row = rows[i]
	}
	return heading, entries
}

// shortName leaves room for the other columns. The start of a version's ID is enough for a command.
func shortName(e *timeline.Entry) string {
	const longest = len(backend.VersionPrefix) + 8
	switch {
	case e.Name == "":
		return "now"
	case e.Version != "":
		return ansi.Truncate(e.Name, longest, "")
	}
	return ui.CutMiddle(filepath.Base(e.Name), longest)
}

func kindOf(e *timeline.Entry) string {
	switch {
	case e.Current:
		return "current"
	case e.Version != "":
		return "version"
	}
	return "backup"
}

func (e entry) styledRow() string {
	switch {
	case e.Record == nil:
		return e.row
	case e.Record.Status == journal.Pending:
		return ui.Red.Render(e.row)
	case history.CheckUndoable(e.Record, e.undoneBy) != nil:
		return ui.Dim.Render(e.row)
	}
	return e.row
}

func (e entry) details() string {
	var lines []string
	if e.Record != nil {
		lines = append(lines, termtext.Line(e.Record.Command))
	}
	if e.Entry != nil {
		lines = append(lines, termtext.Line(e.Entry.Label()+": "+e.Entry.Summary()))
	}
	return strings.Join(lines, "\n")
}
