// Package history has the screens of the open state's past: its writes, whoever made them, and one object's timeline.
package history

import (
	"context"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/timeline"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// firstVersions is how many are read until the user asks for all.
const firstVersions = 20

// Action opens the screen.
func Action(host *ui.Host) ui.Action {
	return ui.Action{Binding: ui.Key("history", "H"), Meaning: "history: see past writes, and undo one", Run: func(ui.Selection) {
		s := &screen{host: host, limit: firstVersions}
		host.Open(s)
		s.load()
	}}
}

type screen struct {
	host         *ui.Host
	limit        int
	log          *timeline.Log // nil until it is read
	entries      []entry
	wide, narrow listing
	cursor       ui.Cursor
}

var (
	showKey   = ui.Key("show", "enter", "l", "right")
	reloadKey = ui.Key("reload", "r")
	olderKey  = ui.Key("older", "o")
	gapsKey   = ui.Key("gaps", "i")
)

func (s *screen) load() {
	current := s.host.Stage()
	limit := s.limit
	s.host.Block("Reading the history", func(ctx context.Context, job *ui.Job) (func(), error) {
		sess := reading(current, job)
		defer sess.Close()
		log, err := readLog(ctx, sess, current.Target, limit)
		if log == nil {
			return nil, described(ctx, sess, err)
		}
		entries := entriesOf(log, current.Target.Store.Location())
		wide := tabulate(entries, false)
		narrow := tabulate(entries, true)
		return func() {
			s.log = log
			s.wide = wide
			s.narrow = narrow
			s.entries = entries
		}, err // An unreadable record does not hide the others.
	})
}

// readLog gives a version, which has no past of its own, the journal alone.
func readLog(ctx context.Context, sess *session.Session, target locate.Target, limit int) (*timeline.Log, error) {
	if target.Version == "" {
		return timeline.Read(ctx, sess, target, limit)
	}
	j, err := sess.Journal()
	if err != nil {
		return nil, err
	}
	records, err := j.List(target.Store.Location())
	return &timeline.Log{Records: records}, err
}

func (s *screen) StageChanged() { s.load() }

func (s *screen) Title() string { return "History" }

func (s *screen) current() entry { return s.entries[min(s.cursor.Index, len(s.entries)-1)] }

func (s *screen) hasOlder() bool { return s.log != nil && s.log.Whole > s.limit }

func (s *screen) Keys() []key.Binding {
	if len(s.entries) == 0 {
		return []key.Binding{ui.Back, reloadKey}
	}
	keys := slices.Concat([]key.Binding{showKey}, s.current().keys(s.host), []key.Binding{ui.Back})
	if s.hasOlder() {
		keys = append(keys, olderKey)
	}
	return append(keys, reloadKey)
}

func (s *screen) Update(msg tea.Msg) tea.Cmd {
	switch {
	case ui.Pressed(msg, ui.Back):
		s.host.Close(s)
	case ui.Pressed(msg, reloadKey):
		s.load()
	case ui.Pressed(msg, olderKey) && s.hasOlder():
		s.limit = timeline.All
		s.load()
	case ui.Pressed(msg, gapsKey):
		tellGaps(s.host, s.log)
	case len(s.entries) == 0, s.cursor.Update(msg, len(s.entries)):
	case ui.Pressed(msg, showKey):
		s.current().show(s.host)
	default:
		s.current().press(s.host, msg)
	}
	return nil
}

// View repeats the current write below the list, whose rows have to cut it.
func (s *screen) View(width, height int) string {
	if s.log == nil {
		return ""
	}
	gaps := gapLine(s.log, width)
	if len(s.entries) == 0 {
		return strings.Join(append([]string{"The journal has no transactions on this state, and no earlier copy is kept."}, gaps...), "\n")
	}
	below := slices.Concat(inFull(s.current().details(), width), gaps)
	const leastWide = 110
	list := s.wide
	if width < leastWide {
		list = s.narrow
	}
	s.cursor.Top = 1
	rows := s.cursor.Lines(len(s.entries), width, height-1-len(below), func(i int) string { return s.entries[i].style(list.rows[i]) })
	return strings.Join(slices.Concat([]string{ui.Bold.Render(list.heading)}, rows, below), "\n")
}

// inFull takes the same room for any row, so that the list above it keeps still.
func inFull(text string, width int) []string {
	const room = 3
	lines := make([]string, room)
	copy(lines, ui.Wrap(text, width))
	return ui.BelowRule(lines, width, room)
}

// tableLines returns the heading and the rows.
func tableLines(table *termtext.Table) (heading string, rows []string) {
	var text strings.Builder
	_ = table.Write(&text) // A Builder does not fail.
	lines := strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
	return lines[0], lines[1:]
}
