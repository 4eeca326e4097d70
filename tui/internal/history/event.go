package history

import (
	"context"
	"fmt"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/restore"
	"github.com/tfsurgeon/tfsurgeon/internal/write/timeline"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// event is a row of a timeline.
type event struct {
	timeline.Event
	row string
}

// tabulateEvents leaves out the address that is followed, which would push what happened off a narrow screen.
func tabulateEvents(found []timeline.Event, followed string) (heading string, events []event) {
	var table termtext.Table
	table.Row("TIME", "SERIAL", "WHAT")
	for _, e := range found {
		what := e.Describe()
		if e.Subject() != followed {
			what = e.Subject() + " " + what
		}
		table.Row(e.Entry.TimeText(), e.Entry.SerialText(), what)
	}
	heading, rows := tableLines(&table)
	for i, e := range found {
		events = append(events, event{Event: e, row: rows[i]})
	}
	return heading, events
}

func (e event) sentence() string { return e.Subject() + " " + e.Describe() + "." }

func (e event) details(host *ui.Host) string {
	source := e.Entry.Label()
	if r := e.Entry.Transaction; r != nil {
		source = r.Command
	}
	text := termtext.Line(e.sentence()) + "\n" + ui.Dim.Render(termtext.Line(source))
	switch {
	case len(e.keys(host)) == 0:
		return text
	case e.Action == diff.Removed:
		return text + "\nR brings it back as it last was."
	}
	return text + "\nR restores it as this write left it."
}

func (e event) keys(host *ui.Host) []key.Binding {
	if host.ReadOnly || !e.isRestorable() {
		return nil
	}
	return []key.Binding{restoreKey}
}

func (e event) isRestorable() bool {
	isAsStored := e.Entry.Current && e.Action != diff.Removed
	return e.RestoreFrom != "" && !isAsStored
}

func (e event) press(host *ui.Host, msg tea.Msg) {
	if !ui.Pressed(msg, restoreKey) {
		return
	}
	if !e.isRestorable() {
		host.Refuse("That is how it is stored now. Choose an earlier row.")
		return
	}
	reviewRestore(host, restore.Request{From: e.RestoreFrom, Addresses: []string{e.RestoreAddress}})
}

func (e event) show(host *ui.Host) {
	p := &page{host: host, keys: e.keys, press: e.press}
	p.open(e.Entry.Label(), func(ctx context.Context, sess *session.Session, target locate.Target) (string, error) {
		var out strings.Builder
		fmt.Fprintln(&out, stamp(e.Entry), termtext.Line(e.sentence()))
		err := e.Print(ctx, sess, target, &out, ui.Colours)
		return abridge(out.String(), compareCopies), err
	})
}
