package ui

import (
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
)

// NewInput returns a focused line of text, in the terminal's own colours and with a steady cursor.
func NewInput(prompt, value string) textinput.Model {
	input := textinput.New()
	styles := textinput.Styles{}
	styles.Focused.Prompt = Bold
	styles.Focused.Placeholder = Dim
	styles.Focused.Suggestion = Dim
	input.SetStyles(styles)
	input.KeyMap.Paste.SetEnabled(false) // It would run a clipboard program; the terminal pastes by itself.
	input.Prompt = prompt
	input.SetValue(value)
	input.Focus()
	return input
}

// Prompt is a Dialog that asks for one line.
type Prompt struct {
	Input textinput.Model
	// Hint is styled text below the line.
	Hint string
	// Changed, unless nil, is called after each edit.
	Changed func(value string)

	host   *Host
	title  string
	submit func(p *Prompt)
}

// Prompt opens one. It stays open until submit, or something that submit starts, closes it, so a refused text can be corrected.
func (h *Host) Prompt(title, value string, submit func(p *Prompt)) *Prompt {
	p := &Prompt{Input: NewInput("> ", value), host: h, title: title, submit: submit}
	h.Open(p)
	return p
}

var accept = Key("accept", "enter")

// IsDialog implements Dialog.
func (p *Prompt) IsDialog() {}

// Typing implements Typist.
func (p *Prompt) Typing() bool { return true }

// Title implements Screen.
func (p *Prompt) Title() string { return p.title }

// Keys implements Screen.
func (p *Prompt) Keys() []key.Binding {
	if p.Input.ShowSuggestions {
		return []key.Binding{accept, Key("complete", "tab"), Cancel}
	}
	return []key.Binding{accept, Cancel}
}

// Update implements Screen.
func (p *Prompt) Update(msg tea.Msg) (cmd tea.Cmd) {
	switch before := p.Input.Value(); {
	case Pressed(msg, accept):
		p.submit(p)
	case Pressed(msg, Cancel):
		p.host.Close(p)
	default:
		p.Input, cmd = p.Input.Update(msg)
		if p.Input.Value() != before && p.Changed != nil {
			p.Changed(p.Input.Value())
		}
	}
	return cmd
}

// View implements Screen.
func (p *Prompt) View(width, height int) string {
	FitInput(&p.Input, width)
	lines := append([]string{p.Input.View()}, Wrap(p.Hint, width)...)
	return strings.Join(lines[:min(len(lines), height)], "\n")
}

// FitInput gives a line of text its width, with the cursor in sight.
func FitInput(input *textinput.Model, width int) {
	if inner := max(width-len(input.Prompt)-1, 1); inner != input.Width() {
		position := input.Position()
		input.SetWidth(inner)
		input.CursorStart()
		input.SetCursor(position)
	}
}
