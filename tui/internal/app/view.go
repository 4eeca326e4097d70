package app

import (
	"fmt"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/spinner"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

const leastWidth, leastHeight = 40, 10

func (m *model) View() tea.View {
	view := tea.View{AltScreen: true, MouseMode: tea.MouseModeCellMotion}
	switch {
	case m.width == 0:
	case m.width < leastWidth || m.height < leastHeight:
		view.Content = strings.Join(ui.Wrap(fmt.Sprintf("The terminal must have at least %d columns and %d rows.", leastWidth, leastHeight), m.width), "\n")
	default:
		lines := append([]string{m.header()}, m.body(m.host.Screens(), m.height-3)...)
		view.Content = strings.Join(append(lines, ui.Fit(m.status(), m.width), m.footer()), "\n")
	}
	if m.light {
		view.Content = onLight(view.Content)
	}
	return view
}

// body draws the topmost screen in exactly height lines. A dialog leaves the rest to the screen below it.
func (m *model) body(screens []ui.Screen, height int) (lines []string) {
	screen := screens[len(screens)-1]
	below := screens[:len(screens)-1]
	_, isDialog := screen.(ui.Dialog)
	if len(below) > 0 || m.host.Stage() == nil {
		lines = append(lines, ui.Rule(screen.Title(), m.width))
	}
	top := len(lines)
	for line := range strings.SplitSeq(screen.View(m.width, height-top), "\n") {
		if len(lines) < height {
			lines = append(lines, ansi.Truncate(line, m.width, "…"))
		}
	}
	const leastBehind = 4
	rest := make([]string, height-len(lines))
	if !isDialog {
		m.top = 1 + top
		return append(lines, rest...)
	}
	if len(rest) >= leastBehind {
		rest = m.body(below, len(rest))
	}
	m.top = 1 + len(rest) + top
	return append(rest, lines...)
}

func (m *model) header() string {
	s := m.host.Stage()
	if s == nil {
		return m.setHeader()
	}
	location := termtext.Line(s.Session.ShortPath(s.Target.Store.Location()))
	if r, ok := parseRemote(location); ok {
		return m.remoteHeader(r)
	}
	return m.localHeader(location)
}

// setHeader stands until a state is picked.
func (m *model) setHeader() string {
	facts := ui.Dim.Render(" · ") + "no state is open"
	if m.host.ReadOnly {
		facts += ui.Dim.Render(" · ") + "read-only"
	}
	return m.headerLine("tfsurgeon", facts)
}

// remoteHeader gives up the query and the scheme, then the words that say least, and only then a part of the key.
func (m *model) remoteHeader(r remote) string {
	var right string
	for level := inFull; level <= essential; level++ {
		right = m.facts(level)
		if location, fits := r.fit(m.width - ansi.StringWidth(right)); fits {
			return ui.Fit(ui.Bold.Render(location)+right, m.width)
		}
	}
	return m.headerLine(r.squeeze(m.width-ansi.StringWidth(right)), right)
}

// localHeader gives up the start of the path first, and then the words that say least.
func (m *model) localHeader(location string) string {
	const leastLocation = 12
	right := m.facts(inFull)
	for level := shortened; level <= essential && ansi.StringWidth(right)+leastLocation > m.width; level++ {
		right = m.facts(level)
	}
	return m.headerLine(location, right)
}

// headerLine cuts what does not fit from the start, since the end warns.
func (m *model) headerLine(location, right string) string {
	line := ui.Bold.Render(location) + right
	if excess := ansi.StringWidth(line) - m.width; excess > 0 {
		line = ansi.TruncateLeft(line, excess+1, "…")
	}
	return ui.Fit(line, m.width)
}

type brevity int

const (
	inFull brevity = iota
	shortened
	essential // only the workspace, and what warns
)

// facts follow the location.
func (m *model) facts(level brevity) string {
	s := m.host.Stage()
	brief := level > inFull
	var facts []string
	if workspace := termtext.Line(s.Target.Workspace); workspace != "" && brief {
		facts = append(facts, ansi.Truncate(workspace, m.width/4, "…"))
	} else if workspace != "" {
		facts = append(facts, "workspace "+workspace)
	}
	switch {
	case s.Retired():
		facts = append(facts, ui.Yellow.Bold(true).Render("RETIRED"))
	case s.Damage != nil:
		facts = append(facts, ui.Red.Bold(true).Render("DAMAGED"))
	case s.Stored == nil:
		facts = append(facts, ui.Yellow.Render("no state"))
	case level == essential:
	case s.Base.Version() < 4:
		facts = append(facts, fmt.Sprintf("serial %d", s.Base.Serial()), fmt.Sprintf("format %d", s.Base.Version()))
	default:
		facts = append(facts, fmt.Sprintf("serial %d", s.Base.Serial()))
	}
	if m.lock.holder != "" && !brief {
		facts = append(facts, m.lock.text+ui.Red.Render(" by "+m.lock.holder))
	} else if level < essential || (m.lock.text != lockFree && m.lock.text != lockUnknown) {
		facts = append(facts, m.lock.text)
	}
	if m.host.ReadOnly {
		facts = append(facts, "read-only")
	}
	if conflicts := s.Conflicts(); conflicts > 0 {
		facts = append(facts, ui.Red.Bold(true).Render(termtext.Count(conflicts, "conflict")))
	} else if len(s.Steps) > 0 {
		facts = append(facts, ui.Yellow.Bold(true).Render(fmt.Sprintf("%d staged", len(s.Steps))))
	}
	separator := ui.Dim.Render(" · ")
	return strings.Join(append([]string{""}, facts...), separator)
}

func (m *model) status() string {
	status := m.host.Status()
	job := m.shownJob()
	switch {
	case status.Failed:
		return ui.Red.Render("! " + termtext.Line(status.Text))
	case status.Text != "":
		return termtext.Line(status.Text)
	case job == nil:
		return ""
	}
	frames := spinner.MiniDot.Frames
	return ui.Cyan.Render(frames[m.frame%len(frames)]) + " " + job.Label + "… " + ui.Dim.Render(job.Detail)
}

// footer shows as many of the screen's keys as fit before those for help and quitting.
func (m *model) footer() string {
	spell := func(binding key.Binding) string {
		return ui.Bold.Render(binding.Help().Key) + " " + ui.Dim.Render(binding.Help().Desc) + "  "
	}
	var line, always string
	if _, inDialog := m.screen().(ui.Dialog); !inDialog && !m.typing() {
		always = strings.TrimSuffix(spell(help)+spell(quit), "  ")
	}
	for _, binding := range m.screen().Keys() {
		if longer := line + spell(binding); binding.Enabled() && ansi.StringWidth(longer+always) <= m.width {
			line = longer
		}
	}
	return line + always
}
