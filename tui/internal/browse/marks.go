package browse

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

func (n *node) mark(marked bool) {
	if marked == n.marked {
		return
	}
	step := int32(-1)
	n.marked = marked
	if marked {
		step = 1
	}
	for at := n.parent; at != nil; at = at.parent {
		at.markedWithin += step
	}
}

func (n *node) inMarked() bool { return n.parent != nil && (n.parent.marked || n.parent.inMarked()) }

// keyless reports whether n is an instance without a key beside some with one, so that its address names them all.
func (n *node) keyless() bool {
	return n.kind == objectNode && n.parent.kind == resourceNode && n.object.Addr().Key.IsZero()
}

// markable is false if n's address would stand for other objects too.
func (n *node) markable() bool { return !n.deposed && !n.keyless() }

func (s *screen) toggleMark(n *node) {
	switch {
	case n.deposed:
		s.host.Refuse("A deposed object cannot be marked. Edit it with the cursor on it.")
	case n.keyless():
		s.host.Refuse(ui.Keyless)
	case n.inMarked():
		s.host.Refuse("It is part of a marked module or resource. Unmark that first.")
	default:
		n.mark(!n.marked)
		s.marks = nil
		s.cursor.Index = min(s.cursor.Index+1, s.count()-1)
	}
}

// markAll marks what shows, or unmarks it if all of it is marked. It leaves out a parent whose
// children show, so that one of them can be unmarked.
func (s *screen) markAll() {
	nodes := make([]*node, 0, s.count())
	for i := range s.count() {
		if n := s.at(i); n.markable() && (len(n.children) == 0 || (s.search == nil && !n.open)) {
			nodes = append(nodes, n)
		}
	}
	marked := slices.ContainsFunc(nodes, func(n *node) bool { return !n.marked })
	for _, n := range nodes {
		n.mark(marked)
	}
	s.marks = nil
}

func (s *screen) unmarkAll() {
	s.tree.root.walk(func(n *node) bool {
		n.mark(false)
		return n.markedWithin > 0
	})
	s.marks = nil
}

// marked returns the marked nodes that no other contains.
func (s *screen) marked() []*node {
	if s.marks == nil && s.tree.root.markedWithin > 0 {
		s.marks = make([]*node, 0, s.tree.root.markedWithin)
		s.tree.root.walk(func(n *node) bool {
			if n.marked {
				s.marks = append(s.marks, n)
			}
			return !n.marked && n.markedWithin > 0
		})
	}
	return s.marks
}

func (s *screen) selection() ui.Selection { return s.selectionOf(s.marked()) }

// sample is enough of the selection to tell which keys apply, without spelling 100,000 addresses.
func (s *screen) sample() ui.Selection {
	marked := s.marked()
	if len(marked) > 2 {
		marked = []*node{marked[0], marked[len(marked)-1]} // outputs come last
	}
	return s.selectionOf(marked)
}

func (s *screen) selectionOf(marked []*node) (selection ui.Selection) {
	for _, n := range marked {
		selection.Addresses = append(selection.Addresses, n.address())
	}
	n := s.current()
	selection.Marked = len(marked) > 0
	if n == nil || (n.deposed && selection.Marked) {
		return selection
	}
	if !selection.Marked {
		selection.Addresses = []string{n.address()}
	}
	if n.kind == objectNode {
		selection.Object = n.object
		if it := s.detail.current(); s.inDetail && it != nil {
			selection.Path = slices.Clone(it.path)
		}
	}
	return selection
}
