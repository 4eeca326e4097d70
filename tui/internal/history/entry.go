package history

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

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
	// cells are in the order of history.RecordColumns.
	cells []string
}

// The places of some of history.RecordColumns.
const (
	timeColumn    = 1
	verdictColumn = 4
	commandColumn = 5
)

// entriesOf gives the serials of the state at location, which need not be a transaction's first.
func entriesOf(log *timeline.Log, location string) (entries []entry) {
	undone := txn.UndoneBy(log.Records)
	hasCopies := log.HasCopies()
	for _, write := range log.Writes() {
		switch r := write.Record; {
		case r != nil:
			state, _ := r.StateAt(location)
			cells := history.RecordCells(r, state, undone[r.ID])
			cells[commandColumn] = strings.TrimPrefix(r.Command, "tfsurgeon ")
			entries = append(entries, entry{Write: write, undoneBy: undone[r.ID], cells: cells})
		case hasCopies:
			e := write.Entry
			cells := []string{shortName(e), e.TimeText(), e.SerialText(), kindOf(e), "", e.Summary()}
			entries = append(entries, entry{Write: write, cells: cells})
		}
	}
	return entries
}

// listing is the entries as lines.
type listing struct {
	heading string
	rows    []string
}

// tabulate, if narrow, gives up the year, the seconds and the verdict, to keep what each write did in sight.
func tabulate(entries []entry, narrow bool) listing {
	var table termtext.Table
	row := func(cells []string) {
		cells = slices.Clone(cells)
		if narrow {
			if at, err := time.Parse(time.DateTime, cells[timeColumn]); err == nil {
				cells[timeColumn] = at.Format("01-02 15:04")
			}
			cells = slices.Delete(cells, verdictColumn, verdictColumn+1)
		}
		table.Row(cells...)
	}
	columns := history.RecordColumns()
	columns[commandColumn] = "WHAT"
	row(columns)
	for _, e := range entries {
		row(e.cells)
	}
	heading, rows := tableLines(&table)
	return listing{heading, rows}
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
	return "copy"
}

func (e entry) style(row string) string {
	switch {
	case e.Record == nil:
		return row
	case e.Record.Status == journal.Pending:
		return ui.Red.Render(row)
	case history.CheckUndoable(e.Record, e.undoneBy) != nil:
		return ui.Dim.Render(row)
	}
	return row
}

func (e entry) details() string {
	var lines []string
	if e.Record != nil {
		lines = append(lines, termtext.Line(e.cells[verdictColumn]+": "+e.Record.Command))
	}
	if e.Entry != nil {
		lines = append(lines, termtext.Line(e.Entry.Label()+": "+e.Entry.Summary()))
	}
	return strings.Join(lines, "\n")
}
