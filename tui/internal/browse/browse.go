package browse

import (
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// Options connect the tree to the rest of the TUI.
type Options struct {
	// Edits work on the selection, and Screens lead elsewhere.
	Edits, Screens []ui.Action
	Findings       Examiner
}

// Examiner finds what is wrong with the Stage's Base, in the background.
type Examiner interface {
	Examine(done func([]doctor.Finding))
}

type screen struct {
	host   *ui.Host
	opts   Options
	cursor ui.Cursor
}

// New returns the screen.
func New(host *ui.Host, opts Options) ui.Screen { return &screen{host: host, opts: opts} }

func (s *screen) Title() string       { return "Browse" }
func (s *screen) Keys() []key.Binding { return nil }

func (s *screen) Update(msg tea.Msg) tea.Cmd {
	objects := s.host.Stage().Working.Objects()
	var selection ui.Selection
	if s.cursor.Update(msg, len(objects)); len(objects) > 0 {
		selection = ui.Selection{Addresses: []string{objects[s.cursor.Index].Addr().String()}, Object: objects[s.cursor.Index]}
	}
	for _, action := range append(s.opts.Edits, s.opts.Screens...) {
		if ui.Pressed(msg, action.Binding) {
			action.Run(selection)
		}
	}
	return nil
}

func (s *screen) View(width, height int) string {
	objects := s.host.Stage().Working.Objects()
	return strings.Join(s.cursor.Lines(len(objects), width, height, func(i int) string { return render.Line(objects[i].Ref().String()) }), "\n")
}
