package app

import (
	"fmt"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

type helpScreen struct {
	host  *ui.Host
	pager ui.Pager
}

func newHelp(host *ui.Host, about ui.Screen) *helpScreen {
	var text strings.Builder
	section := func(title string, bindings ...key.Binding) {
		fmt.Fprintln(&text, ui.Bold.Render(title))
		for _, binding := range bindings {
			fmt.Fprintf(&text, "  %s %s\n", ui.Cyan.Render(ui.Fit(strings.Join(binding.Keys(), " "), 22)), binding.Help().Desc)
		}
	}
	if explainer, ok := about.(ui.Explainer); ok {
		for _, part := range explainer.Help() {
			section(part.Title, part.Keys...)
		}
	} else {
		section(about.Title(), about.Keys()...)
	}
	section("Everywhere",
		ui.Key("move, as do the wheel and a click", "↑ ↓", "k j"), ui.Key("by a page", "pgup pgdown"), ui.Key("by half a page", "ctrl+u ctrl+d"),
		ui.Key("to the start and the end", "home end", "g G"), ui.Back, interrupt, suspend, help, quit)
	h := &helpScreen{host: host}
	h.pager.SetText(text.String())
	return h
}

func (h *helpScreen) Title() string                 { return "Help" }
func (h *helpScreen) Keys() []key.Binding           { return []key.Binding{ui.Back} }
func (h *helpScreen) View(width, height int) string { return h.pager.View(width, height) }

func (h *helpScreen) Update(msg tea.Msg) tea.Cmd {
	if !h.pager.Update(msg) && ui.Pressed(msg, ui.Back) {
		h.host.Close(h)
	}
	return nil
}
