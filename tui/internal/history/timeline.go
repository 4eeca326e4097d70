package history

import (
	"context"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/write/timeline"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/browse"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// Timeline opens that of what is under the cursor, or else asks for an address.
func Timeline(host *ui.Host) ui.Action {
	const meaning = "timeline: follow an object, also one that is gone, and restore it"
	return ui.Action{Binding: ui.Key("timeline", "T"), Meaning: meaning, Run: func(sel ui.Selection) {
		s := &timelineScreen{host: host}
		if len(sel.Addresses) == 1 && !strings.HasPrefix(sel.Addresses[0], browse.OutputPrefix) {
			s.address = sel.Addresses[0]
		}
		host.Open(s)
		s.load()
	}}
}

// timelineScreen lists the events of the objects at one address or pattern.
type timelineScreen struct {
	host    *ui.Host
	address string
	log     *timeline.Log // nil until it is read

	heading string
	events  []event
	// problem says why there are no events.
	problem string
	cursor  ui.Cursor
}

var addressKey = ui.Key("other object", "/")

// load blocks, since the keys that follow are meant for what it finds. Ctrl+C stops it.
func (s *timelineScreen) load() {
	current := s.host.Stage()
	s.host.Block("Reading the history", func(ctx context.Context, job *ui.Job) (func(), error) {
		sess := reading(current, job)
		defer sess.Close()
		log, err := timeline.Read(ctx, sess, current.Target, timeline.All)
		if err != nil {
			return func() { s.host.Close(s) }, described(ctx, sess, err)
		}
		return func() {
			s.log = log
			if s.address == "" {
				s.askAddress()
			} else {
				s.follow(s.address)
			}
		}, nil
	})
}

func (s *timelineScreen) follow(address string) {
	s.address = address
	s.problem = ""
	found, err := s.log.Object(address)
	if err != nil {
		s.problem = termtext.Text(err.Error())
	}
	s.heading, s.events = tabulateEvents(found, address)
	s.cursor.Index = 0
}

func (s *timelineScreen) askAddress() {
	prompt := s.host.Prompt("Address or pattern", "", func(p *ui.Prompt) {
		address := strings.TrimSpace(p.Input.Value())
		if address != "" {
			s.host.Close(p)
			s.follow(address)
		}
	})
	gone := s.gone()
	if len(gone) == 0 {
		return
	}
	const mostNamed = 6
	prompt.Hint = ui.Dim.Render("Gone, the latest first: ") + termtext.Line(termtext.Some(gone, mostNamed))
	prompt.Input.ShowSuggestions = true
	prompt.Input.SetSuggestions(gone)
}

// gone returns the addresses whose latest change was that their object went.
func (s *timelineScreen) gone() (addresses []string) {
	seen := map[string]bool{}
	for _, entry := range s.log.Entries {
		for _, change := range entry.Changes {
			if change.Deposed != "" || seen[change.Address] {
				continue
			}
			seen[change.Address] = true
			if change.Action == diff.Removed {
				addresses = append(addresses, change.Address)
			}
		}
	}
	return addresses
}

func (s *timelineScreen) Title() string {
	if s.address == "" {
		return "Timeline"
	}
	return "Timeline of " + termtext.Line(s.address)
}

func (s *timelineScreen) Keys() []key.Binding {
	always := []key.Binding{addressKey, ui.Back, reloadKey}
	if len(s.events) == 0 {
		return always
	}
	return slices.Concat([]key.Binding{showKey}, s.events[s.cursor.Index].keys(s.host), always)
}

func (s *timelineScreen) Update(msg tea.Msg) tea.Cmd {
	switch {
	case ui.Pressed(msg, ui.Back):
		s.host.Close(s)
	case ui.Pressed(msg, reloadKey):
		s.load()
	case ui.Pressed(msg, addressKey):
		s.askAddress()
	case ui.Pressed(msg, gapsKey):
		tellGaps(s.host, s.log)
	case len(s.events) == 0, s.cursor.Update(msg, len(s.events)):
	case ui.Pressed(msg, showKey):
		s.events[s.cursor.Index].show(s.host)
	default:
		s.events[s.cursor.Index].press(s.host, msg)
	}
	return nil
}

func (s *timelineScreen) View(width, height int) string {
	gaps := gapLine(s.log, width)
	if len(s.events) == 0 {
		return strings.Join(append(ui.Wrap(s.problem, width), gaps...), "\n")
	}
	below := slices.Concat(inFull(s.events[s.cursor.Index].details(s.host), width), gaps)
	s.cursor.Top = 1
	rows := s.cursor.Lines(len(s.events), width, height-1-len(below), func(i int) string { return s.events[i].row })
	return strings.Join(slices.Concat([]string{ui.Bold.Render(s.heading)}, rows, below), "\n")
}
