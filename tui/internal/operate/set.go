package operate

import (
	"context"
	"strings"
	"unicode"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/statefile"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// valueForm is a Dialog that asks for one attribute's new value.
type valueForm struct {
	*operator
	object  *statefile.Object
	path    statefile.Path
	input   textinput.Model
	reading op.Reading
	secret  bool
	// unmarked means a secret that only its present value gives away.
	unmarked bool
	problem  string
}

func (o *operator) refuseStoredType(sel ui.Selection) bool {
	refused := op.InStoredType(sel.Object, sel.Path)
	if refused {
		o.host.Refuse("The type follows the value, so edit that.")
	}
	return refused
}

func placeName(ref statefile.Ref, path statefile.Path) string {
	return path.String() + " of " + ref.String()
}

func placeOf(ref statefile.Ref, path statefile.Path) op.Place {
	return op.Place{Address: ref.Addr.String(), Deposed: ref.Deposed, Path: path.String()}
}

func setStep(ref statefile.Ref, path statefile.Path, value op.Literal) stage.Step {
	return newStep("set "+placeName(ref, path), op.Set{Place: placeOf(ref, path), Value: value})
}

func (o *operator) set(sel ui.Selection) {
	if o.refuseKeyless(sel) || o.refuseStoredType(sel) {
		return
	}
	s := o.host.Stage()
	f := &valueForm{operator: o, object: sel.Object, path: sel.Path}
	o.host.Block("Reading", func(context.Context, *ui.Job) (func(), error) {
		if _, err := s.Draft(); err != nil {
			return nil, err
		}
		policy := s.Secrets
		policy.Reveal = false
		masker := policy.For(f.object)
		present := op.LiteralAt(f.object, f.path)
		raw, _ := f.object.Attribute(f.path)
		// An empty value is not masked, so another one has to stand in for what will be typed.
		marked := masker.Sensitive(f.path, []byte(`"a new value"`))
		f.secret = marked || masker.Sensitive(f.path, raw)
		f.reading = present.Reading
		f.input = ui.NewInput("> ", present.Text)
		if f.secret {
			f.input = ui.NewInput("> ", "")
			f.input.EchoMode = textinput.EchoPassword
			f.unmarked = !marked
			if value := jsonspan.Value(raw); value.IsNull() || strings.HasPrefix(present.Text, `"`) {
				f.reading = op.AsString
			}
		}
		return func() { o.host.Open(f) }, nil
	})
}

var readingKey = ui.Key("text/JSON", "tab")

func (f *valueForm) IsDialog()    {}
func (f *valueForm) Typing() bool { return true }

func (f *valueForm) Title() string { return termtext.Line("Set " + placeName(f.object.Ref(), f.path)) }

func (f *valueForm) Keys() []key.Binding {
	return []key.Binding{stageKey, readingKey, clearKey, ui.Cancel}
}

func (f *valueForm) Update(msg tea.Msg) (cmd tea.Cmd) {
	f.problem = ""
	if paste, ok := msg.(tea.PasteMsg); ok {
		// The line would turn each break and tab into a space, unseen in a secret.
		paste.Content = strings.TrimRight(paste.Content, "\r\n")
		msg = paste
		if f.reading == op.AsString && strings.ContainsFunc(paste.Content, unicode.IsControl) {
			f.problem = problem("not pasted: one line cannot hold that text. E opens the value in your editor")
			return nil
		}
	}
	switch {
	case ui.Pressed(msg, ui.Cancel):
		f.host.Close(f)
	case ui.Pressed(msg, readingKey):
		f.reading = map[op.Reading]op.Reading{op.AsString: op.AsJSON, op.AsJSON: op.AsString}[f.reading]
	case ui.Pressed(msg, stageKey):
		f.submit()
	default:
		f.input, cmd = f.input.Update(msg)
	}
	return cmd
}

func (f *valueForm) submit() {
	text := f.input.Value()
	remark := ""
	if f.secret && text == "" {
		f.problem = problem(`type the new secret. To empty it, give "" as JSON`)
		return
	}
	step := setStep(f.object.Ref(), f.path, op.Literal{Text: text, Reading: f.reading})
	if f.secret {
		step.Secret = text
	}
	if f.unmarked {
		remark = unmarkedRemark
	}
	f.addFrom(f, step, remark, func(text string) { f.problem = text })
}

func (f *valueForm) View(width, height int) string {
	hint := map[op.Reading]string{op.AsString: "Text, taken as it stands.", op.AsJSON: "JSON."}[f.reading]
	if f.secret {
		hint += " This is a secret: type the whole new value."
	}
	ui.FitInput(&f.input, width)
	lines := append([]string{f.input.View(), ui.Dim.Render(hint)}, ui.Wrap(f.problem, width)...)
	return strings.Join(lines[:min(len(lines), height)], "\n")
}
