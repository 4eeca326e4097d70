// Package browse is the TUI's home screen: the tree of a state, the details of what is under the cursor, and the search.
package browse

import (
	"context"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// Options connect the tree to the rest of the TUI.
type Options struct {
	// Edits work on the selection, and Screens lead elsewhere.
	Edits, Screens []ui.Action
	// More are the entries of the menu. Their keys count only there, so they need avoid only x, q, ? and those that move.
	More     []ui.Action
	Findings Examiner
}

// Examiner finds what is wrong with the Stage's Base, in the background.
type Examiner interface {
	Examine(done func([]doctor.Finding))
}

type screen struct {
	host *ui.Host
	opts Options

	stage *stage.Stage
	tree  *tree
	rows  []*node
	// cursor is in the rows or, during a search, in its hits.
	cursor ui.Cursor
	search *search
	marks  []*node // what marked last returned, or nil
	jumps  []jump

	findings     []doctor.Finding
	examinations int // outdates the findings of an earlier state
	notes        notes

	detail   detail
	inDetail bool
	loading  *ui.Job
	onLoaded func()

	listArea, detailArea area
	untune               []func()
}

// jump is where a dependency was followed from.
type jump struct {
	from place
	item string
}

// New returns the screen.
func New(host *ui.Host, opts Options) Tree {
	s := &screen{host: host, opts: opts, detail: detail{folds: map[string]bool{}}}
	s.StageChanged()
	return s
}

func (s *screen) Title() string { return "Browse" }

func (s *screen) count() int {
	if s.search != nil {
		return s.search.count()
	}
	return len(s.rows)
}

func (s *screen) at(i int) *node {
	if s.search != nil {
		return s.search.at(i).node
	}
	return s.rows[i]
}

// current is nil in an empty list.
func (s *screen) current() *node {
	if s.cursor.Index >= s.count() {
		return nil
	}
	return s.at(s.cursor.Index)
}

// show puts the tree's cursor on n, and unfolds what hides it.
func (s *screen) show(n *node) {
	for at := n.parent; at != nil; at = at.parent {
		at.open = true
	}
	s.rows = s.tree.rows(s.rows[:0])
	s.cursor.Index = slices.Index(s.rows, n)
}

func (s *screen) fold(n *node, open bool) {
	n.open = open
	s.show(n)
}

// foldAll unfolds everything if nothing is left to fold.
func (s *screen) foldAll(n *node) {
	open := len(s.rows) == len(s.tree.root.children)
	for s.tree.setOpen(open); !open && n.parent != s.tree.root; {
		n = n.parent
	}
	s.show(n)
}

func (s *screen) jumpTo(target *node) {
	s.jumps = append(s.jumps, jump{s.current().place(), s.detail.key()})
	s.dropSearch()
	s.show(target)
}

func (s *screen) jumpBack() {
	for len(s.jumps) > 0 {
		last := s.jumps[len(s.jumps)-1]
		s.jumps = s.jumps[:len(s.jumps)-1]
		if n := s.tree.find(last.from); n != nil {
			s.dropSearch()
			s.show(n)
			s.inDetail = true
			s.detail.wanted = last.item
			s.detail.stale = true
			return
		}
	}
}

// settle has the detail pane catch up with the cursor. Masking can be slow, so a job does it, one at a time.
func (s *screen) settle() {
	n := s.current()
	d := &s.detail
	if n != d.node {
		d.clear(n)
	}
	if n == nil {
		s.inDetail = false
		s.onLoaded = nil
		return
	}
	if it := d.current(); d.revealed != nil && (!s.inDetail || it != d.revealed) {
		d.reveal(nil)
	}
	if s.loading == nil && d.stale {
		s.load(n)
	}
	switch {
	case s.loading != nil:
		s.loading.Blocks = s.onLoaded != nil
	case s.onLoaded != nil:
		run := s.onLoaded
		s.onLoaded = nil
		run()
	}
}

func (s *screen) load(n *node) {
	s.detail.stale = false
	about := subject{node: n, tree: s.tree, secrets: s.stage.Secrets, change: s.notes.changes[n], findings: s.notes.findings[n]}
	s.loading = s.host.Start("", func(context.Context, *ui.Job) (func(), error) {
		items := about.describe()
		return func() {
			s.loading = nil
			if s.detail.node == n && !s.detail.stale {
				s.detail.fill(items, s.matchedKey())
			}
			s.settle()
		}, nil
	})
}
