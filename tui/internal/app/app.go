// Package app is the TUI's frame: the program, its header and footer, and the keys that work everywhere.
package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/estate"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// Options adjust a run.
type Options struct {
	ReadOnly bool
	Program  []tea.ProgramOption
}

// Start is what a run begins with: an open Stage, or else a Set to pick from.
type Start struct {
	// Session has read no state.
	Session *session.Session
	Stage   *stage.Stage
	Set     stateset.Set
}

// Outcome is what a run left behind.
type Outcome struct {
	Transactions []string
	Discarded    int
	Kept         []string // files with text from the editor
}

// Run shows the screens until the user quits or ctx ends.
func Run(ctx context.Context, start Start, opts Options) (Outcome, error) {
	m := &model{}
	program := tea.NewProgram(m, append(opts.Program, tea.WithContext(ctx), tea.WithFPS(120), tea.WithoutSignalHandler())...)
	m.host = ui.NewHost(ctx, start.Stage, program.Send)
	m.host.ReadOnly = opts.ReadOnly
	m.host.Session = start.Session
	if start.Stage != nil {
		m.enter(start.Stage)
	} else {
		m.estate = estate.New(m.host, start.Set, m.enter)
		m.estate.Pick()
	}
	_, err := program.Run()
	transactions, discarded := m.host.Shutdown()
	return Outcome{transactions, discarded, m.host.KeptFiles()}, cmp.Or(m.crash, ctx.Err(), err)
}

type model struct {
	host          *ui.Host
	estate        *estate.Estate // nil without a set
	width, height int
	top           int  // the line on which the topmost screen starts
	light         bool // the background
	lock          lockWatch
	// typedAhead holds the keys that came while a job blocked.
	typedAhead []tea.Msg
	spinning   bool
	frame      int
	crash      error
}

type spin struct{}

var (
	quit      = ui.Key("quit", "q")
	help      = ui.Key("help", "?")
	interrupt = ui.Key("stop what is running, or quit", "ctrl+c")
	suspend   = ui.Key("suspend", "ctrl+z")
)

func (m *model) Init() tea.Cmd {
	return m.settle()
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width = msg.Width
		m.height = msg.Height
	case tea.ColorProfileMsg:
		if msg.Profile >= colorprofile.ANSI256 { // Nothing waits for the answer, which some terminals never give.
			m.host.Run(tea.RequestBackgroundColor)
		}
	case tea.BackgroundColorMsg:
		m.light = !msg.IsDark()
	case ui.Call:
		msg()
	case ui.Crash:
		m.crash = errors.Join(m.crash, msg.Err)
		return m, tea.Quit
	case spin:
		m.spinning = false
		m.frame++
	case tea.KeyPressMsg, tea.PasteMsg:
		if ui.Pressed(msg, interrupt) {
			m.interrupt()
		} else {
			m.typedAhead = append(m.typedAhead, msg)
		}
	case tea.MouseClickMsg:
		msg.Y -= m.top
		m.point(msg)
	case tea.MouseWheelMsg:
		msg.Y -= m.top
		m.point(msg)
	}
	for len(m.typedAhead) > 0 && !m.blocked() {
		next := m.typedAhead[0]
		m.typedAhead = m.typedAhead[1:]
		m.press(next)
	}
	return m, m.settle()
}

// settle keeps the spinner turning while a job shows, and hands over the commands that have gathered.
func (m *model) settle() tea.Cmd {
	if m.shownJob() != nil && !m.spinning {
		m.spinning = true
		m.host.Run(tea.Tick(100*time.Millisecond, func(time.Time) tea.Msg { return spin{} }))
	}
	m.lock.follow(m.host)
	return m.host.Commands()
}

func (m *model) screen() ui.Screen { return m.host.Screens()[len(m.host.Screens())-1] }

func (m *model) blocked() bool {
	return slices.ContainsFunc(m.host.Jobs(), func(job *ui.Job) bool { return job.Blocks })
}

func (m *model) shownJob() *ui.Job {
	for _, job := range slices.Backward(m.host.Jobs()) {
		if job.Label != "" {
			return job
		}
	}
	return nil
}

func (m *model) typing() bool {
	typist, ok := m.screen().(ui.Typist)
	return ok && typist.Typing()
}

func (m *model) point(msg tea.Msg) {
	if !m.blocked() {
		m.host.Run(m.screen().Update(msg))
	}
}

func (m *model) press(msg tea.Msg) {
	m.host.Notify("")
	_, inDialog := m.screen().(ui.Dialog)
	_, inHelp := m.screen().(*helpScreen)
	switch {
	case ui.Pressed(msg, suspend):
		m.host.Run(tea.Suspend)
	case m.typing() || !ui.Pressed(msg, quit, help):
		m.host.Run(m.screen().Update(msg))
	case inHelp, inDialog && ui.Pressed(msg, quit):
		m.host.Close(m.screen())
	case ui.Pressed(msg, help):
		m.host.Open(newHelp(m.host, m.screen()))
	default:
		m.quit()
	}
}

func (m *model) interrupt() {
	m.typedAhead = nil
	if job := m.shownJob(); job != nil {
		job.Cancel()
		return
	}
	if _, inDialog := m.screen().(ui.Dialog); inDialog {
		m.host.Close(m.screen())
		return
	}
	m.quit()
}

func (m *model) quit() {
	var losses []string
	if staged := m.host.Staged(); staged > 0 {
		losses = append(losses, "This discards "+termtext.Count(staged, "staged edit")+".")
	}
	for _, screen := range m.host.Screens() {
		if holder, ok := screen.(ui.Holder); ok && holder.Unsaved() != "" {
			losses = append(losses, "This discards "+holder.Unsaved()+".")
		}
	}
	if len(losses) == 0 {
		m.host.Run(tea.Quit)
		return
	}
	m.host.Confirm("Quit?", strings.Join(losses, "\n"), func() { m.host.Run(tea.Quit) })
}
