package operate

import (
	"context"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// form is a Dialog that asks for a source and a destination, and shows what they would do as they are typed.
type form struct {
	*operator
	title    string
	from, to field
	focus    *field
	// step and preview run in a Job. The preview is styled.
	step    func(from, to string) (stage.Step, error)
	preview func(s *stage.Stage, from, to string) (string, error)

	shown      string
	previewing bool
}

type field struct {
	textinput.Model
	completion
}

func newField(prompt, value string, candidates []string) field {
	return field{Model: ui.NewInput(prompt, value), completion: completion{candidates: candidates}}
}

var (
	stageKey    = ui.Key("stage", "enter")
	completeKey = ui.Key("complete", "tab")
	fieldKey    = key.NewBinding(key.WithKeys("up", "down", "shift+tab"), key.WithHelp("↑↓", "from/to"))
	clearKey    = ui.Key("clear", "ctrl+u")
)

func (f *form) open() {
	f.focus = &f.to
	f.from.Blur()
	f.to.offer(f.to.Value())
	f.host.Open(f)
	f.refresh()
}

func (f *form) IsDialog()     {}
func (f *form) Typing() bool  { return true }
func (f *form) Title() string { return f.title }
func (f *form) StageChanged() { f.refresh() }

func (f *form) Keys() []key.Binding {
	return []key.Binding{stageKey, completeKey, fieldKey, clearKey, ui.Cancel}
}

func (f *form) values() (from, to string) {
	return strings.TrimSpace(f.from.Value()), strings.TrimSpace(f.to.Value())
}

func (f *form) Update(msg tea.Msg) (cmd tea.Cmd) {
	before := f.focus.Value()
	switch {
	case ui.Pressed(msg, ui.Cancel):
		f.host.Close(f)
	case ui.Pressed(msg, stageKey):
		f.submit()
	case ui.Pressed(msg, fieldKey):
		f.focus.Blur()
		f.focus = map[*field]*field{&f.from: &f.to, &f.to: &f.from}[f.focus]
		f.focus.offer(f.focus.Value())
		return f.focus.Focus()
	case ui.Pressed(msg, completeKey):
		f.focus.SetValue(f.focus.complete(before))
		f.focus.CursorEnd()
	default:
		f.focus.Model, cmd = f.focus.Update(msg)
		if f.focus.Value() != before {
			f.focus.offer(f.focus.Value())
		}
	}
	if f.focus.Value() != before {
		f.refresh()
	}
	return cmd
}

// refresh runs one preview at a time, and throws away one that the typing has overtaken.
func (f *form) refresh() {
	if f.previewing || !slices.Contains(f.host.Screens(), ui.Screen(f)) {
		return
	}
	f.previewing = true
	s := f.host.Stage()
	from, to := f.values()
	f.host.Start("", func(ctx context.Context, _ *ui.Job) (func(), error) {
		text, err := f.preview(s, from, to)
		if err != nil {
			text = problem(s.Session.Describe(ctx, err))
		}
		return func() {
			f.previewing = false
			if nowFrom, nowTo := f.values(); nowFrom != from || nowTo != to || f.host.Stage() != s {
				f.refresh()
			} else {
				f.shown = text
			}
		}, nil
	})
}

// problem paints line by line, since a style pads a block to its longest.
func problem(text string) string {
	lines := strings.Split("! "+termtext.Text(text), "\n")
	for i, line := range lines {
		lines[i] = ui.Red.Render(line)
	}
	return strings.Join(lines, "\n")
}

func (f *form) submit() {
	step, err := f.step(f.values())
	if err != nil {
		f.shown = problem(err.Error())
		return
	}
	f.addFrom(f, step, "", func(text string) { f.shown = text })
}

// addFrom stages a step and closes its dialog, or leaves that open to be corrected.
func (o *operator) addFrom(dialog ui.Screen, step stage.Step, remark string, refused func(styled string)) {
	s := o.host.Stage()
	o.host.Block("Staging", func(ctx context.Context, _ *ui.Job) (func(), error) {
		next, err := s.Add(step)
		if err != nil {
			text := problem(s.Session.Describe(ctx, err))
			return func() { refused(text); o.host.Refuse("Not staged.") }, nil
		}
		return func() {
			o.host.Close(dialog)
			o.host.SetStage(next)
			o.staged(remark)
		}, nil
	})
}

// View keeps one height, so that the line being typed stays where it is.
func (f *form) View(width, height int) string {
	ui.FitInput(&f.from.Model, width)
	ui.FitInput(&f.to.Model, width)
	lines := append([]string{f.from.View(), f.to.View(), f.focus.line(width)}, ui.Wrap(f.shown, width)...)
	height = min(height, max(height/2, 11))
	if len(lines) > height {
		lines = append(lines[:height-1], ui.Dim.Render("…"))
	}
	return strings.Join(append(lines, make([]string, height-len(lines))...), "\n")
}
