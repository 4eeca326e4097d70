package browse

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

var (
	menuKey   = ui.Key("more", "x")
	chooseKey = ui.Key("choose", "enter")
)

// menu is a Dialog with the actions that have no key in the tree. Each has one in here.
type menu struct {
	host      *ui.Host
	entries   []ui.Action
	selection ui.Selection
	cursor    ui.Cursor
}

func (s *screen) openMenu() {
	entries := s.offered(s.opts.More)
	if len(entries) == 0 {
		s.host.Refuse(readOnlyRefusal)
		return
	}
	s.detail.reveal(nil)
	s.host.Open(&menu{host: s.host, entries: entries, selection: s.selection()})
}

// menuHelp gives each entry with the keys that lead to it from the tree.
func (s *screen) menuHelp() ui.Section {
	section := ui.Section{Title: "More, in the menu under " + menuKey.Help().Key}
	for _, entry := range s.offered(s.opts.More) {
		section.Keys = append(section.Keys, ui.Key(entry.Help().Desc+": "+entry.Meaning, menuKey.Help().Key+" "+entry.Help().Key))
	}
	return section
}

func (m *menu) IsDialog()           {}
func (m *menu) Title() string       { return "More" }
func (m *menu) Keys() []key.Binding { return []key.Binding{chooseKey, ui.Cancel} }

func (m *menu) Update(msg tea.Msg) tea.Cmd {
	pressed := slices.IndexFunc(m.entries, func(entry ui.Action) bool { return ui.Pressed(msg, entry.Binding) })
	switch {
	case pressed >= 0:
		m.run(m.entries[pressed])
	case ui.Pressed(msg, chooseKey):
		m.run(m.entries[m.cursor.Index])
	case ui.Pressed(msg, ui.Cancel, menuKey):
		m.host.Close(m)
	default:
		m.cursor.Update(msg, len(m.entries))
	}
	return nil
}

func (m *menu) run(entry ui.Action) {
	m.host.Close(m)
	entry.Run(m.selection)
}

func (m *menu) View(width, height int) string {
	column := 0
	for _, entry := range m.entries {
		column = max(column, len(entry.Help().Desc))
	}
	rows := m.cursor.Lines(len(m.entries), width, height, func(i int) string {
		entry := m.entries[i]
		name := ui.Fit(entry.Help().Desc, column)
		return " " + ui.Cyan.Render(entry.Help().Key) + "  " + ui.Bold.Render(name) + "  " + entry.Meaning
	})
	return strings.Join(rows, "\n")
}
