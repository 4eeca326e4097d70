package ui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
)

// Field is one row of a Form: a line of text, or a switch.
type Field struct {
	// setting is "" for an operand.
	setting        hint.Setting
	label, meaning string
	isSwitch, on   bool
	input          textinput.Model
}

// Operand is a line of text that a command takes as an argument.
func Operand(label, meaning string) *Field {
	input := NewInput("", "")
	input.Blur()
	return &Field{label: label, meaning: meaning, input: input}
}

// TextSetting is a line of text. It has the name of its flag, since hints call it that.
func TextSetting(setting hint.Setting, meaning string) *Field {
	field := Operand(hint.Flags(setting.On()), meaning)
	field.setting = setting
	return field
}

// Switch is a setting that is on or off.
func Switch(setting hint.Setting, meaning string) *Field {
	field := TextSetting(setting, meaning)
	field.isSwitch = true
	return field
}

// On reports whether a switch is ticked.
func (f *Field) On() bool { return f.on }

// Text is what was typed, without the spaces around it.
func (f *Field) Text() string { return strings.TrimSpace(f.input.Value()) }

// SetText fills the field in.
func (f *Field) SetText(text string) { f.input.SetValue(text) }

// Suggest has tab complete what is typed to one of texts.
func (f *Field) Suggest(texts []string) {
	f.input.ShowSuggestions = true
	f.input.SetSuggestions(texts)
}

// Form is a Dialog that asks for a command's arguments and flags.
// It stays below the screen that it leads to, so that going back can correct it.
type Form struct {
	host         *Host
	title, intro string
	fields       []*Field
	cursor       Cursor
	submit       func(*Form) error
	problem      string
}

// Form opens one below styled text. An error of submit is shown in it, and must hold no secret.
func (h *Host) Form(title, intro string, fields []*Field, submit func(*Form) error) {
	f := &Form{host: h, title: title, intro: intro, fields: fields, submit: submit}
	f.focus(0)
	h.Open(f)
}

// Settings are those that a hint may name, since the user can come back and change them.
func (f *Form) Settings() (settings []hint.Setting) {
	for _, field := range f.fields {
		if field.setting != "" {
			settings = append(settings, field.setting)
		}
	}
	return settings
}

// Switches spells those that are on, each after a space. Text is left out, since it may hold a secret.
func (f *Form) Switches() (flags string) {
	for _, field := range f.fields {
		if field.on {
			flags += " " + field.label
		}
	}
	return flags
}

var (
	goOn          = Key("go on", "enter")
	nextField     = key.NewBinding(key.WithKeys("down", "tab"), key.WithHelp("↑↓", "field"))
	previousField = key.NewBinding(key.WithKeys("up", "shift+tab"))
	complete      = Key("complete", "tab")
)

func (f *Form) current() *Field { return f.fields[f.cursor.Index] }

func (f *Form) focus(i int) {
	f.current().input.Blur()
	f.cursor.Index = (i + len(f.fields)) % len(f.fields)
	f.current().input.Focus()
}

// completes reports that tab has a suggestion to take.
func (f *Form) completes() bool {
	input := &f.current().input
	suggestion := input.CurrentSuggestion()
	return input.Value() != "" && suggestion != "" && suggestion != input.Value()
}

// IsDialog implements Dialog.
func (f *Form) IsDialog() {}

// Typing implements Typist.
func (f *Form) Typing() bool { return true }

// Title implements Screen.
func (f *Form) Title() string { return f.title }

// Keys implements Screen.
func (f *Form) Keys() []key.Binding {
	keys := []key.Binding{goOn, nextField}
	if f.current().isSwitch {
		keys = append(keys, Tick)
	}
	if f.completes() {
		keys = append(keys, complete)
	}
	return append(keys, Cancel)
}

// Update implements Screen.
func (f *Form) Update(msg tea.Msg) (cmd tea.Cmd) {
	field := f.current()
	f.problem = ""
	switch {
	case Pressed(msg, Cancel):
		f.host.Close(f)
	case Pressed(msg, goOn):
		if err := f.submit(f); err != nil {
			f.problem = Red.Render("! " + err.Error())
		}
	case Pressed(msg, complete) && f.completes():
		field.input, cmd = field.input.Update(msg)
	case Pressed(msg, nextField):
		f.focus(f.cursor.Index + 1)
	case Pressed(msg, previousField):
		f.focus(f.cursor.Index - 1)
	case !field.isSwitch:
		field.input, cmd = field.input.Update(msg)
	case Pressed(msg, Tick):
		field.on = !field.on
	}
	return cmd
}

// View implements Screen. The fields come before the text above them, where there is not room for both.
func (f *Form) View(width, height int) string {
	column := 0
	for _, field := range f.fields {
		column = max(column, len(field.label))
	}
	below := Wrap(f.problem, width)
	if below == nil {
		below = Wrap(Dim.Render(f.current().meaning), width)
	}
	var rows []string
	for i, end := f.cursor.Window(len(f.fields), height-len(below)); i < end; i++ {
		rows = append(rows, f.fields[i].row(column, width, i == f.cursor.Index))
	}
	above := Wrap(f.intro, width)
	above = above[:max(min(len(above), height-len(rows)-len(below)), 0)]
	return strings.Join(slices.Concat(above, rows, below), "\n")
}

func (f *Field) row(column, width int, current bool) string {
	label := "  " + Fit(f.label, column) + "  "
	if current {
		label = Bold.Render("> "+Fit(f.label, column)) + "  "
	}
	switch {
	case f.isSwitch:
		return label + Box(f.on)
	case !current && f.input.Value() == "":
		return label + Dim.Render("___")
	}
	FitInput(&f.input, width-column-4)
	return label + f.input.View()
}

// Box shows whether something is ticked.
func Box(ticked bool) string {
	if ticked {
		return Green.Render("[x]")
	}
	return "[ ]"
}
