package browse

import tea "charm.land/bubbletea/v2"

// area is where a pane was last drawn, with its title.
type area struct{ x, y, width, height int }

func (a area) holds(m tea.Mouse) bool {
	return m.X >= a.x && m.X < a.x+a.width && m.Y >= a.y && m.Y < a.y+a.height
}

// point selects on a click, and acts on one that hits the arrow or what is selected already.
func (s *screen) point(msg tea.MouseMsg) {
	_, clicked := msg.(tea.MouseClickMsg)
	switch at := msg.Mouse(); {
	case s.listArea.holds(at):
		before := s.current()
		focused := !s.inDetail
		s.inDetail = s.inDetail && !clicked
		if !s.cursor.Update(msg, s.count()) || !clicked {
			return
		} else if s.search != nil {
			s.acceptQuery()
			return
		}
		n := s.current()
		if arrow := 1 + indentOf(n); len(n.children) > 0 && ((n == before && focused) || (at.X >= arrow && at.X < arrow+2)) {
			s.fold(n, !n.open)
		}
	case s.detailArea.holds(at):
		d := &s.detail
		before := d.cursor.Index
		focused := s.inDetail
		s.inDetail = true
		if s.Typing() {
			s.acceptQuery()
		}
		if !d.cursor.Update(msg, len(d.lines)) || !clicked || d.current() == nil {
			return
		}
		it := d.current()
		again := focused && before == d.cursor.Index
		if arrow := s.detailArea.x + it.indent(); it.link != nil && again {
			s.jumpTo(it.link)
		} else if d.foldable(it) && (again || (at.X >= arrow && at.X < arrow+2)) {
			d.toggle(it)
		}
	}
}
