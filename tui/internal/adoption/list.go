package adoption

import (
	"fmt"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// list is the screen on which found objects are ticked and named.
type list struct {
	*findings
	host   *ui.Host
	shown  []*object
	cursor ui.Cursor
	filter textinput.Model
}

func newList(host *ui.Host, found *findings) *list {
	l := &list{findings: found, host: host, shown: found.objects, filter: ui.NewInput("/", "")}
	l.filter.Blur()
	return l
}

var (
	goOnKey    = ui.Key("adopt", "enter")
	renameKey  = ui.Key("rename", "r", "m")
	allKey     = ui.Key("all", "*", "a")
	filterKey  = ui.Key("filter", "/")
	accountKey = ui.Key("left out", "i")
	keepKey    = ui.Key("keep", "enter")
	clearKey   = ui.Key("clear", "esc")
)

func (l *list) Title() string { return "Discovered" }
func (l *list) Typing() bool  { return l.filter.Focused() }

func (l *list) Keys() []key.Binding {
	switch {
	case l.Typing():
		return []key.Binding{keepKey, clearKey}
	case len(l.objects) == 0:
		return []key.Binding{ui.Back}
	case l.filter.Value() != "":
		return []key.Binding{ui.Tick, goOnKey, renameKey, allKey, clearKey, filterKey, accountKey}
	}
	return []key.Binding{ui.Tick, goOnKey, renameKey, allKey, filterKey, ui.Back, accountKey}
}

func (l *list) Unsaved() string {
	if n := countTicked(l.objects); n > 0 {
		return termtext.Count(n, "ticked object")
	}
	if slices.ContainsFunc(l.objects, func(o *object) bool { return o.request.Address != "" }) {
		return "the names that you gave"
	}
	return ""
}

func (l *list) Update(msg tea.Msg) (cmd tea.Cmd) {
	switch {
	case ui.Pressed(msg, clearKey) && (l.Typing() || l.filter.Value() != ""):
		l.filter.Reset()
		l.filter.Blur()
		l.refilter()
	case l.Typing() && ui.Pressed(msg, keepKey):
		l.filter.Blur()
	case l.Typing() && !ui.Pressed(msg, ui.Key("", "up", "down")):
		l.filter, cmd = l.filter.Update(msg)
		l.refilter()
	case l.cursor.Update(msg, len(l.shown)):
	case ui.Pressed(msg, ui.Back) && l.Unsaved() != "":
		l.host.Confirm("Leave the list?", "This discards "+l.Unsaved()+".", func() { l.host.Close(l) })
	case ui.Pressed(msg, ui.Back):
		l.host.Close(l)
	case len(l.objects) == 0:
	case ui.Pressed(msg, filterKey):
		cmd = l.filter.Focus()
	case ui.Pressed(msg, accountKey):
		l.host.Tell("Left out", l.account)
	case ui.Pressed(msg, goOnKey):
		l.goOn()
	case len(l.shown) == 0:
	case ui.Pressed(msg, allKey):
		tickAll(l.shown)
	case ui.Pressed(msg, ui.Tick):
		tickAll(l.shown[l.cursor.Index:][:1])
		l.cursor.Index = min(l.cursor.Index+1, len(l.shown)-1)
	case ui.Pressed(msg, renameKey):
		l.rename(l.shown[l.cursor.Index])
	}
	return cmd
}

// refilter keeps the cursor on its object, if that still shows.
func (l *list) refilter() {
	var current *object
	if len(l.shown) > 0 {
		current = l.shown[l.cursor.Index]
	}
	l.shown = l.matching(l.filter.Value())
	l.cursor.Index = max(slices.Index(l.shown, current), 0)
}

func (l *list) goOn() {
	if requests, batch := l.requests(); len(requests) == 0 {
		l.host.Refuse("Nothing is ticked. Space ticks one object, and * all that show.")
	} else {
		reviewRequests(l.host, "adopt "+termtext.Count(len(requests), "discovered object"), batch, requests)
	}
}

// rename also ticks an object that gets a name.
func (l *list) rename(o *object) {
	start := o.request.Address
	if start == "" {
		start = o.request.Type + "."
	}
	p := l.host.Prompt("Address of "+o.id, start, func(p *ui.Prompt) {
		if address, _, err := l.check(l.host.Stage(), o, p.Input.Value()); err == nil {
			l.name(o, address)
			o.ticked = o.ticked || address != ""
			l.host.Close(p)
		}
	})
	p.Changed = func(text string) {
		if _, effect, err := l.check(l.host.Stage(), o, text); err != nil {
			p.Hint = refusal(err)
		} else {
			p.Hint = ui.Dim.Render(effect)
		}
	}
	p.Changed(start)
}

func (l *list) View(width, height int) string {
	if len(l.objects) == 0 {
		return strings.Join(ui.Wrap(l.account, width), "\n")
	}
	lines := l.heading(width)
	if len(l.shown) == 0 {
		return strings.Join(append(lines, "No object matches."), "\n")
	}
	column := min(l.widest, width/2)
	// The current row is repeated in full below the list, if it may be cut.
	var whole []string
	if o := l.shown[l.cursor.Index]; column < l.widest || len(ui.Wrap(o.row(column), width)) > 1 {
		whole = ui.Wrap(o.address()+"  "+o.id+"  "+ui.Dim.Render(o.about), width)
		whole = ui.BelowRule(whole, width, height/4)
	}
	l.cursor.Top = len(lines)
	lines = append(lines, l.cursor.Lines(len(l.shown), width, height-len(lines)-len(whole), func(i int) string { return l.shown[i].row(column) })...)
	return strings.Join(append(lines, whole...), "\n")
}

func (l *list) heading(width int) []string {
	ticked := countTicked(l.objects)
	counts := fmt.Sprintf("%s, %d ticked", termtext.Count(len(l.objects), "unmanaged object"), ticked)
	if hidden := ticked - countTicked(l.shown); hidden > 0 {
		counts += fmt.Sprintf(" (%d hidden by the filter)", hidden)
	}
	lines := []string{ui.Bold.Render(counts)}
	if l.incomplete {
		lines = append(lines, ui.Wrap(ui.Yellow.Render("Incomplete: "+l.omissions+". i says why."), width)...)
	} else if l.omissions != "" {
		lines = append(lines, ui.Dim.Render(l.omissions+". i says why."))
	}
	if l.Typing() || l.filter.Value() != "" {
		ui.FitInput(&l.filter, width)
		lines = append(lines, l.filter.View())
	}
	return lines
}

func (o *object) row(column int) string {
	address := ui.Fit(o.address(), column)
	if o.request.Address != "" {
		address = ui.Cyan.Render(address)
	}
	return " " + ui.Box(o.ticked) + " " + address + "  " + o.id + "  " + ui.Dim.Render(o.about)
}
