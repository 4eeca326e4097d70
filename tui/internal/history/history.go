// Package history is the screen of the open state's transactions: what each changed, and its undo.
package history

import (
	"context"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// Action opens the screen.
func Action(host *ui.Host) ui.Action {
	return ui.Action{Binding: ui.Key("history", "H"), Meaning: "history: see past writes, and undo one", Run: func(ui.Selection) {
		s := &screen{host: host}
		host.Open(s)
		s.load()
	}}
}

// entry is one transaction.
type entry struct {
	*journal.Record
	undoneBy string
	row      string
}

type screen struct {
	host    *ui.Host
	heading string // "" until the journal is read
	entries []entry
	cursor  ui.Cursor
}

var (
	showKey   = ui.Key("show", "enter", "l", "right")
	reloadKey = ui.Key("reload", "r")
)

func (s *screen) load() {
	current := s.host.Stage()
	s.host.Block("Reading the journal", func(context.Context, *ui.Job) (func(), error) {
		j, err := current.Session.Journal()
		if err != nil {
			return nil, err
		}
		location := current.Target.Store.Location()
		records, err := j.List(location)
		if err != nil && len(records) == 0 {
			return nil, err
		}
		heading, entries := tabulate(records, location)
		return func() {
			s.heading = heading
			s.entries = entries
		}, err // An unreadable record does not hide the others.
	})
}

// tabulate gives the serials of the state at location, which need not be a transaction's first.
func tabulate(records []*journal.Record, location string) (heading string, entries []entry) {
	var table termtext.Table
	table.Row(history.RecordColumns()...)
	undone := txn.UndoneBy(records)
	for _, r := range records {
		own := max(slices.IndexFunc(r.States, func(state journal.State) bool { return state.Location == location }), 0)
		cells := history.RecordCells(r, r.States[own], undone[r.ID])
		cells[len(cells)-1] = strings.TrimPrefix(r.Command, "tfsurgeon ")
		table.Row(cells...)
	}
	var text strings.Builder
	_ = table.Write(&text) // A Builder does not fail.
	lines := strings.Split(text.String(), "\n")
	for i, r := range records {
		entries = append(entries, entry{r, undone[r.ID], lines[i+1]})
	}
	return lines[0], entries
}

func (s *screen) StageChanged() { s.load() }

func (s *screen) Title() string { return "History" }

func (s *screen) current() entry { return s.entries[min(s.cursor.Index, len(s.entries)-1)] }

func (s *screen) Keys() []key.Binding {
	if len(s.entries) == 0 {
		return []key.Binding{ui.Back, reloadKey}
	}
	return slices.Concat([]key.Binding{showKey}, s.current().undoKeys(s.host), []key.Binding{ui.Back, reloadKey})
}

func (s *screen) Update(msg tea.Msg) tea.Cmd {
	switch {
	case ui.Pressed(msg, ui.Back):
		s.host.Close(s)
	case ui.Pressed(msg, reloadKey):
		s.load()
	case len(s.entries) == 0, s.cursor.Update(msg, len(s.entries)):
	case ui.Pressed(msg, showKey):
		show(s.host, s.current())
	default:
		s.current().undoOn(s.host, msg)
	}
	return nil
}

// View repeats the current command below the list, whose rows have to cut it.
func (s *screen) View(width, height int) string {
	switch {
	case s.heading == "":
		return ""
	case len(s.entries) == 0:
		return "The journal has no transactions on this state."
	}
	const commandLines = 2
	s.cursor.Top = 1
	lines := append([]string{ui.Bold.Render(s.heading)}, s.cursor.Lines(len(s.entries), width, height-2-commandLines, func(i int) string {
		switch e := s.entries[i]; {
		case e.Status == journal.Pending:
			return ui.Red.Render(e.row)
		case history.CheckUndoable(e.Record, e.undoneBy) != nil:
			return ui.Dim.Render(e.row)
		default:
			return e.row
		}
	})...)
	command := ui.Wrap(termtext.Line(s.current().Command), width)
	return strings.Join(slices.Concat(lines, []string{ui.Rule("", width)}, command[:min(len(command), commandLines)]), "\n")
}
