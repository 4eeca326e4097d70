package browse

import (
	"cmp"
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

var (
	enter        = ui.Key("open", "enter")
	inward       = ui.Key("unfold, or go to the details", "right", "l")
	outward      = ui.Key("fold, or go up a level", "left", "h")
	otherPane    = ui.Key("details", "tab", "shift+tab")
	foldAllKey   = ui.Key("fold all", "z")
	searchKey    = ui.Key("search", "/")
	markKey      = ui.Key("mark", "space")
	markAllKey   = ui.Key("mark all", "*")
	copyAddress  = ui.Key("copy address", "y")
	copyValue    = ui.Key("copy value", "Y")
	revealKey    = ui.Key("reveal", "v")
	jumpBackKey  = ui.Key("jump back", "backspace")
	workspaceKey = ui.Key("workspace", "w")
	reloadKey    = ui.Key("reload", "r")
)

const readOnlyRefusal = "This session is read-only."

func saying(binding key.Binding, help string) key.Binding { return ui.Key(help, binding.Keys()...) }

func (s *screen) Update(msg tea.Msg) (cmd tea.Cmd) {
	defer s.settle()
	if mouse, ok := msg.(tea.MouseMsg); ok {
		s.point(mouse)
		return nil
	}
	if s.Typing() {
		return s.typeQuery(msg)
	}
	n := s.current()
	switch {
	case ui.Pressed(msg, searchKey):
		s.startSearch()
	case ui.Pressed(msg, ui.Back):
		s.back()
	case ui.Pressed(msg, jumpBackKey):
		s.jumpBack()
	case ui.Pressed(msg, workspaceKey):
		s.chooseWorkspace()
	case ui.Pressed(msg, reloadKey):
		s.reload()
	case s.inDetail && s.loading != nil && !ui.Pressed(msg, otherPane):
		s.onLoaded = func() { s.host.Run(s.Update(msg)) }
	case ui.Pressed(msg, menuKey):
		s.openMenu()
	case s.act(msg) || n == nil:
	case ui.Pressed(msg, otherPane):
		s.inDetail = !s.inDetail
	case ui.Pressed(msg, copyAddress):
		s.copy(n.address(), n.address())
	case ui.Pressed(msg, copyValue):
		s.onLoaded = s.copyValue
	case ui.Pressed(msg, revealKey):
		s.onLoaded = s.reveal
	case s.inDetail:
		s.pressInDetail(msg)
	default:
		s.pressInList(msg, n)
	}
	return nil
}

func (s *screen) back() {
	switch {
	case s.inDetail:
		s.inDetail = false
	case s.search != nil:
		s.leaveSearch()
	default:
		s.unmarkAll()
	}
}

func (s *screen) offered(actions []ui.Action) []ui.Action {
	return slices.DeleteFunc(slices.Clone(actions), func(a ui.Action) bool { return (a.Writes && s.host.ReadOnly) || !a.Enabled() })
}

func (s *screen) act(msg tea.Msg) bool {
	for _, action := range slices.Concat(s.opts.Edits, s.opts.Screens) {
		switch {
		case !ui.Pressed(msg, action.Binding):
			continue
		case action.Writes && s.host.ReadOnly:
			s.host.Refuse(readOnlyRefusal)
		default:
			s.detail.reveal(nil)
			action.Run(s.selection())
		}
		return true
	}
	return false
}

func (s *screen) pressInList(msg tea.Msg, n *node) {
	inTree := s.search == nil
	folds := inTree && len(n.children) > 0
	switch {
	case ui.Pressed(msg, markKey):
		s.toggleMark(n)
	case ui.Pressed(msg, markAllKey):
		s.afterSearch(s.markAll)
	case ui.Pressed(msg, foldAllKey) && inTree:
		s.foldAll(n)
	case ui.Pressed(msg, enter) && folds, ui.Pressed(msg, inward) && folds && !n.open, ui.Pressed(msg, outward) && folds && n.open:
		s.fold(n, !n.open)
	case ui.Pressed(msg, inward) && folds:
		s.cursor.Index++
	case ui.Pressed(msg, enter, inward):
		s.inDetail = true
	case ui.Pressed(msg, outward) && inTree && n.parent != s.tree.root:
		s.show(n.parent)
	default:
		s.cursor.Update(msg, s.count())
	}
}

func (s *screen) pressInDetail(msg tea.Msg) {
	d := &s.detail
	it := d.current()
	switch {
	case it == nil:
	case ui.Pressed(msg, enter, inward) && it.link != nil:
		s.jumpTo(it.link)
	case ui.Pressed(msg, foldAllKey):
		d.foldAll()
	case d.foldable(it) && (ui.Pressed(msg, enter) || (ui.Pressed(msg, inward) && !d.isOpen(it)) || (ui.Pressed(msg, outward) && d.isOpen(it) && it.parent != nil)):
		d.toggle(it)
	case ui.Pressed(msg, outward) && len(it.path) > 1:
		d.moveTo(it.parent)
	case ui.Pressed(msg, outward):
		s.inDetail = false
	default:
		d.cursor.Update(msg, len(d.lines))
	}
}

func (s *screen) Keys() (keys []key.Binding) {
	if s.Typing() {
		return []key.Binding{saying(enter, "accept"), ui.Key("move", "↑↓"), ui.Cancel}
	}
	when := func(applies bool, bindings ...key.Binding) {
		if applies {
			keys = append(keys, bindings...)
		}
	}
	selection := s.sample()
	n := s.current()
	it := s.detail.current()
	applying := func(actions []ui.Action) (bindings []key.Binding) {
		for _, action := range s.offered(actions) {
			if action.Applies == nil || action.Applies(selection) {
				bindings = append(bindings, action.Binding)
			}
		}
		return bindings
	}
	edits := applying(s.opts.Edits)
	screens := applying(s.opts.Screens)
	// take moves some of the edits ahead of the others.
	take := func(names ...string) {
		for _, name := range names {
			if i := slices.IndexFunc(edits, func(b key.Binding) bool { return b.Help().Key == name }); i >= 0 {
				keys = append(keys, edits[i])
				edits = slices.Delete(edits, i, i+1)
			}
		}
	}
	if s.stage.Damage != nil || (n == nil && s.search == nil) {
		keys = screens
		screens = nil
	}
	if s.inDetail && it != nil {
		when(it.link != nil, saying(enter, "jump"))
		when(it.secret && it.children == nil && s.detail.revealed == nil, revealKey)
		when(s.detail.revealed != nil, saying(revealKey, "hide"))
		when(s.detail.foldable(it) && s.detail.isOpen(it), saying(enter, "fold"))
		when(s.detail.foldable(it) && !s.detail.isOpen(it), saying(enter, "unfold"))
		when(len(s.jumps) > 0, jumpBackKey)
		when(it.shown != nil, copyValue)
		take("e")
	}
	when(s.inDetail, saying(otherPane, "tree"))
	take("c", "u")
	when(!s.inDetail && s.search != nil, saying(ui.Back, "tree"), markAllKey)
	when(!s.inDetail && s.search == nil && len(s.marked()) > 0, saying(ui.Back, "unmark"))
	when(s.tree.size > 0, searchKey)
	take("m", "d")
	when(len(s.offered(s.opts.More)) > 0, menuKey)
	keys = append(keys, screens...)
	when(n != nil && !s.inDetail, markKey, otherPane)
	keys = append(keys, edits...)
	when(n != nil, copyAddress, foldAllKey)
	when(len(s.jumps) > 0 && !s.inDetail, jumpBackKey)
	when(s.stage.Target.Workspaces != nil, workspaceKey)
	return append(keys, reloadKey)
}

// Help implements ui.Explainer.
func (s *screen) Help() []ui.Section {
	s.detail.reveal(nil)
	sections := []ui.Section{{Title: "Browse", Keys: []key.Binding{
		saying(enter, "fold or unfold; follow a dependency"), inward, outward, saying(otherPane, "switch between tree and details"),
		saying(foldAllKey, "fold or unfold all"), saying(jumpBackKey, "go back from a dependency"),
		saying(searchKey, "search addresses and values, never secrets"), saying(markKey, "mark, to edit several at once"),
		saying(markAllKey, "mark all that show"), saying(ui.Back, "leave the details or the search; unmark all"),
		saying(copyAddress, "copy the address"), saying(copyValue, "copy the value, or in the tree the ID"),
		saying(revealKey, "reveal a secret, until the cursor leaves it"), saying(workspaceKey, "switch workspace"),
		saying(reloadKey, "read the state again"),
	}}}
	for _, group := range []struct {
		title   string
		actions []ui.Action
	}{{"Edit", s.opts.Edits}, {"Screens", s.opts.Screens}} {
		section := ui.Section{Title: group.title}
		for _, action := range s.offered(group.actions) {
			section.Keys = append(section.Keys, saying(action.Binding, cmp.Or(action.Meaning, action.Help().Desc)))
		}
		if section.Keys != nil {
			sections = append(sections, section)
		}
	}
	if more := s.menuHelp(); more.Keys != nil {
		sections = append(sections, more)
	}
	marks := ui.Section{Title: "Marks (a folded row shows those within it)", Keys: []key.Binding{ui.Key("marked", markedSign), ui.Key("holds, or is part of, what is marked", partlySign)}}
	for _, entry := range legend {
		marks.Keys = append(marks.Keys, ui.Key(entry.meaning, entry.text))
	}
	return append(sections, marks)
}
