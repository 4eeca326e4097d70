package estate

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// search is the screen that finds in all states. It keeps its results while it is closed, so that one hit after another can be opened.
// It searches on enter and not at each key, since every search reads every state.
type search struct {
	estate  *Estate
	set     stateset.Set
	input   textinput.Model
	typing  bool
	results *results // nil before the first
	cursor  ui.Cursor
}

var (
	runKey   = ui.Key("search", "enter")
	openKey  = ui.Key("open", "enter")
	editKey  = ui.Key("new search", "/")
	againKey = ui.Key("search again", "r")
	stopKey  = ui.Key("stop", "esc")
)

func newSearch(e *Estate, set stateset.Set) *search {
	s := &search{estate: e, set: set, input: ui.NewInput("/", "")}
	s.input.Placeholder = "an address, an ID or a value"
	return s
}

func (s *search) open() {
	s.typing = s.results == nil
	s.estate.host.Open(s)
}

func (s *search) Title() string { return "Find in all states" }
func (s *search) Typing() bool  { return s.typing }

func (s *search) Keys() []key.Binding {
	switch {
	case s.typing:
		return []key.Binding{runKey, ui.Cancel}
	case s.results.job != nil:
		return []key.Binding{openKey, stopKey, editKey}
	}
	return []key.Binding{openKey, editKey, againKey, ui.Back}
}

func (s *search) Update(msg tea.Msg) tea.Cmd {
	switch {
	case s.typing:
		return s.typeQuery(msg)
	case ui.Pressed(msg, stopKey) && s.results.job != nil:
		s.results.job.Cancel()
	case ui.Pressed(msg, ui.Back):
		s.estate.host.Close(s)
	case ui.Pressed(msg, editKey):
		s.input.Reset()
		s.typing = true
	case ui.Pressed(msg, againKey):
		s.run(s.results.text)
	case ui.Pressed(msg, openKey):
		s.openResult()
	default:
		s.cursor.Update(msg, s.results.count())
	}
	return nil
}

func (s *search) typeQuery(msg tea.Msg) (cmd tea.Cmd) {
	text := strings.TrimSpace(s.input.Value())
	switch {
	case ui.Pressed(msg, ui.Cancel) && s.results == nil:
		s.estate.host.Close(s)
	case ui.Pressed(msg, ui.Cancel):
		s.typing = false
	case ui.Pressed(msg, runKey) && text != "":
		s.run(text)
	default:
		s.input, cmd = s.input.Update(msg)
	}
	return cmd
}

func (s *search) run(text string) {
	if s.results != nil && s.results.job != nil {
		s.results.job.Cancel()
	}
	s.results = startSearch(s.estate.host, s.set, text)
	s.typing = false
	s.cursor = ui.Cursor{}
}

func (s *search) openResult() {
	if s.results.count() == 0 {
		return
	}
	r := s.results.at(s.cursor.Index)
	if r.member.Err != nil {
		s.estate.host.Refuse(unreachable)
		return
	}
	s.estate.visit(*r.member, r.spot)
}

func (s *search) View(width, height int) string {
	ui.FitInput(&s.input, width)
	if s.results == nil {
		return s.input.View() + "\n" + ui.Dim.Render("Every word must match, and a masked value never does.")
	}
	heading := []string{ui.Bold.Render("/") + termtext.Line(s.results.text)}
	if s.typing {
		heading[0] = s.input.View()
	}
	heading = append(heading, s.results.summary()...)
	count := s.results.count()
	if count == 0 {
		return strings.Join(heading, "\n")
	}
	below := inFull(s.results.at(s.cursor.Index).details(), width, height)
	room := height - len(heading) - len(below)
	nameOf := func(r result) string { return s.estate.shared.fit(r.member, width/3) }
	column := 0
	for i, end := s.cursor.Window(count, room); i < end; i++ {
		column = max(column, ansi.StringWidth(nameOf(s.results.at(i))))
	}
	s.cursor.Top = len(heading)
	rows := s.cursor.Lines(count, width, room, func(i int) string {
		r := s.results.at(i)
		name := ui.Fit(nameOf(r), column)
		return " " + ui.Cyan.Render(name) + "  " + s.describe(r, width-column-3)
	})
	return strings.Join(slices.Concat(heading, rows, below), "\n")
}

func (s *search) describe(r result, width int) string {
	switch {
	case r.problem != "":
		return problemLine(r.problem)
	case r.unlisted > 0:
		return ui.Dim.Render(termtext.Count(r.unlisted, "hit") + " not listed here; enter shows all in that state")
	}
	return s.results.query.Show(r.address, r.value, width)
}

func (r result) details() string {
	name := termtext.Line(r.member.Name())
	if r.problem != "" {
		return name + ": " + termtext.Text(r.problem)
	}
	return name + "  " + termtext.Line(r.address)
}
