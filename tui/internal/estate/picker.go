package estate

import (
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/match"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// picker lists the states whose names hold what is typed.
type picker struct {
	*Estate
	title     string
	chooseKey key.Binding
	chosen    func(stateset.Member)
	// search, unless nil, leads to the search of all states.
	search func()

	input  textinput.Model
	query  match.Query
	shown  []*row
	cursor ui.Cursor
	// column is the width of the longest name that shows.
	column int
}

var (
	findKey     = ui.Key("find in all", "tab")
	problemsKey = ui.Key("next problem", "ctrl+e")
	rereadKey   = ui.Key("read again", "ctrl+r")
	quitKey     = ui.Key("quit", "ctrl+c")
)

func (e *Estate) openPicker(title, verb string, chosen func(stateset.Member)) *picker {
	e.census.followWrites()
	p := &picker{Estate: e, title: title, chooseKey: ui.Key(verb, "enter"), chosen: chosen, input: ui.NewInput("> ", "")}
	p.input.Placeholder = "type to filter by name"
	p.filter()
	p.cursor.Index = max(slices.IndexFunc(p.shown, func(r *row) bool { return e.isOpen(r.member) }), 0)
	e.host.Open(p)
	return p
}

func (p *picker) Title() string { return p.title }
func (p *picker) Typing() bool  { return true }

func (p *picker) Keys() []key.Binding {
	keys := []key.Binding{p.chooseKey}
	if p.search != nil {
		keys = append(keys, findKey)
	}
	if p.host.Stage() == nil {
		keys = append(keys, quitKey)
	} else {
		keys = append(keys, ui.Back)
	}
	if slices.ContainsFunc(p.shown, (*row).isUnreadable) {
		keys = append(keys, problemsKey)
	}
	return append(keys, rereadKey)
}

func (r *row) isUnreadable() bool { return r.standing == unreadable }

func (p *picker) filter() {
	p.query = match.Parse(p.input.Value())
	p.shown = nil
	p.column = 0
	p.cursor.Index = 0
	for _, r := range p.census.rows {
		if r.standing != otherFile && p.query.Within(r.lowered) {
			p.shown = append(p.shown, r)
			p.column = max(p.column, ansi.StringWidth(r.name))
		}
	}
}

// dropOtherFiles takes out what has turned out to be no state, and keeps the cursor on its row.
func (p *picker) dropOtherFiles() {
	isOther := func(r *row) bool { return r.standing == otherFile }
	for _, r := range p.shown[:min(p.cursor.Index, len(p.shown))] {
		if isOther(r) {
			p.cursor.Index--
		}
	}
	p.shown = slices.DeleteFunc(p.shown, isOther)
}

func (p *picker) Update(msg tea.Msg) (cmd tea.Cmd) {
	_, isMouse := msg.(tea.MouseMsg)
	switch {
	case isMouse, ui.Pressed(msg, ui.WhileTyping):
		p.cursor.Update(msg, len(p.shown))
	case ui.Pressed(msg, p.chooseKey):
		p.choose()
	case ui.Pressed(msg, findKey) && p.search != nil:
		p.search()
	case ui.Pressed(msg, problemsKey):
		p.nextProblem()
	case ui.Pressed(msg, rereadKey):
		p.census.readAll()
	case ui.Pressed(msg, ui.Back) && p.host.Stage() != nil:
		p.host.Close(p)
	case ui.Pressed(msg, ui.Back):
		p.input.Reset()
		p.filter()
	default:
		before := p.input.Value()
		p.input, cmd = p.input.Update(msg)
		if p.input.Value() != before {
			p.filter()
		}
	}
	return cmd
}

func (p *picker) choose() {
	if len(p.shown) == 0 {
		return
	}
	m := p.shown[p.cursor.Index].member
	if m.Err != nil {
		p.host.Refuse(unreachable)
		return
	}
	p.chosen(m)
}

func (p *picker) nextProblem() {
	for step := 1; step <= len(p.shown); step++ {
		i := (p.cursor.Index + step) % len(p.shown)
		if p.shown[i].isUnreadable() {
			p.cursor.Index = i
			return
		}
	}
}

func (p *picker) View(width, height int) string {
	p.dropOtherFiles()
	ui.FitInput(&p.input, width)
	summary := p.census.summary()
	if len(p.query) > 0 {
		summary += ui.Dim.Render(" · ") + fmt.Sprintf("%d shown", len(p.shown))
	}
	heading := []string{p.input.View(), summary}
	if len(p.shown) == 0 {
		return strings.Join(append(heading, "No state has that in its name."), "\n")
	}
	const leastStatus = 20
	column := min(p.column, width-leastStatus)
	p.cursor.Index = min(p.cursor.Index, len(p.shown)-1)
	below := inFull(p.shown[p.cursor.Index].details(column), width, height)
	p.cursor.Top = len(heading)
	rows := p.cursor.Lines(len(p.shown), width, height-len(heading)-len(below), func(i int) string {
		r := p.shown[i]
		line := " " + ui.Fit(p.query.Highlight(p.shared.fit(&r.member, column)), column) + "  " + r.status()
		if p.isOpen(r.member) {
			line += ui.Dim.Render(" (open)")
		}
		return line
	})
	return strings.Join(slices.Concat(heading, rows, below), "\n")
}

// details is what a list with that column for names has to cut, or "".
func (r *row) details(column int) string {
	switch {
	case r.isUnreadable():
		return r.name + ": " + termtext.Text(r.problem)
	case ansi.StringWidth(r.name) > column:
		return r.name
	}
	return ""
}

// inFull repeats below a list what its current row has to cut.
func inFull(text string, width, height int) []string {
	lines := ui.Wrap(text, width)
	if len(lines) == 0 {
		return nil
	}
	return ui.BelowRule(lines, width, height/3)
}
