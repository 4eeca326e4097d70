package browse

import (
	"slices"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/statefile"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// unfoldedUpTo is the number of rows up to which a state starts unfolded.
const unfoldedUpTo = 60

// StageChanged implements ui.Follower.
func (s *screen) StageChanged() {
	before := s.stage
	now := s.host.Stage()
	s.stage = now
	if before == nil || before.Base != now.Base {
		s.findings = nil
		s.tuneRuntime()
		s.examine()
	}
	switch {
	case before == nil || before.Target.Workspace != now.Target.Workspace:
		s.dropSearch()
		s.tree = newTree(now.Working)
		s.cursor = ui.Cursor{}
		s.jumps = nil
		s.inDetail = false
		s.tree.setOpen(s.tree.size <= unfoldedUpTo)
		s.rows = s.tree.rows(nil)
	case s.tree.state != now.Working:
		s.replant(before)
	}
	s.marks = nil
	s.notes = s.tree.annotate(now.Changes, s.findings)
	s.detail.stale = true
	s.settle()
}

// examine lets the screen be drawn first.
func (s *screen) examine() {
	const pause = 50 * time.Millisecond
	s.examinations++
	round := s.examinations
	ask := func() {
		s.opts.Findings.Examine(func(findings []doctor.Finding) {
			if round == s.examinations {
				s.findings, s.notes = findings, s.tree.annotate(s.stage.Changes, findings)
				s.detail.stale = s.detail.stale || len(s.notes.findings[s.current()]) > 0
				s.settle()
			}
		})
	}
	if s.opts.Findings != nil {
		s.host.Run(tea.Tick(pause, func(time.Time) tea.Msg { return ui.Call(ask) }))
	}
}

// replant makes the tree of a new Working, with the cursor, folds and marks of the last.
func (s *screen) replant(before *stage.Stage) {
	s.leaveSearch()
	old := s.tree
	current := s.current()
	s.tree = newTree(s.stage.Working)
	s.tree.setOpen(s.tree.size <= unfoldedUpTo)
	f := newFollower(before, s.stage, s.tree)
	// An edit uses up the marks, so that the next cannot act on them by surprise.
	keepMarks := len(s.stage.Steps) <= len(before.Steps)
	// Comparing is slow on a large state, and only marks and a lost cursor need it.
	written := sync.OnceValue(func() []diff.ObjectChange {
		if before.Base == s.stage.Base {
			return nil
		}
		return diff.Compare(old.state, s.tree.state).Objects
	})
	touched := sync.OnceValue(func() map[*node]bool { return touchedBy(written(), old, s.tree) })
	old.root.walk(func(n *node) bool {
		if len(n.children) == 0 && !n.marked {
			return false
		}
		if next := f.follow(n); next != nil {
			next.open = n.open && len(next.children) > 0
			next.mark(n.marked && keepMarks && next.markable() && !touched()[n] && !touched()[next])
		}
		return true
	})
	for i, jump := range s.jumps {
		if n := old.find(jump.from); n != nil && f.follow(n) != nil {
			s.jumps[i].from = f.follow(n).place()
		}
	}
	var next *node
	if current != nil {
		next = f.follow(current)
		if next == nil && current.kind == objectNode {
			next = s.tree.movedTo(current.object, written())
		}
	}
	if next == nil {
		s.rows = s.tree.rows(nil)
		s.inDetail = false
		s.cursor.Index = max(min(s.cursor.Index, len(s.rows)-1), 0)
		return
	}
	s.rows = nil
	s.detail.wanted = s.detail.key()
	s.show(next)
}

// follower finds a node again after staged moves are made or taken back.
type follower struct {
	tree             *tree
	toBase, fromBase map[statefile.Ref]statefile.Ref
}

func newFollower(before, now *stage.Stage, next *tree) follower {
	f := follower{next, map[statefile.Ref]statefile.Ref{}, map[statefile.Ref]statefile.Ref{}}
	if before.Base != now.Base {
		return f
	}
	for _, change := range before.Changes.Objects {
		if change.Kind == diff.Moved {
			f.toBase[change.After.Ref()] = change.Before.Ref()
		}
	}
	for _, change := range now.Changes.Objects {
		if change.Kind == diff.Moved {
			f.fromBase[change.Before.Ref()] = change.After.Ref()
		}
	}
	return f
}

// follow returns nil for what is gone. A module or resource that is gone follows its first object.
func (f follower) follow(n *node) *node {
	if n.kind != objectNode {
		if same := f.tree.find(n.place()); same != nil || n.kind == outputNode {
			return same
		}
	}
	ref := n.object.Ref()
	if base, ok := f.toBase[ref]; ok {
		ref = base
	}
	if moved, ok := f.fromBase[ref]; ok {
		ref = moved
	}
	next := f.tree.find(place{ref: ref})
	if n.kind == objectNode || next == nil {
		return next
	}
	for next = next.parent; next != f.tree.root; next = next.parent {
		if next.kind == n.kind && next.objects == n.objects {
			return next
		}
	}
	return nil
}

// movedTo finds an object that a write has moved, or returns nil.
func (t *tree) movedTo(o *statefile.Object, written []diff.ObjectChange) *node {
	i := slices.IndexFunc(written, func(change diff.ObjectChange) bool { return change.Kind == diff.Moved && change.Before == o })
	if i < 0 {
		return nil
	}
	return t.find(place{ref: written[i].After.Ref()})
}

// touchedBy returns the nodes of both trees that may no longer stand for the objects that the user saw in them.
func touchedBy(written []diff.ObjectChange, old, next *tree) map[*node]bool {
	touched := map[*node]bool{}
	touch := func(t *tree, o *statefile.Object) {
		if o == nil {
			return
		}
		for n := t.nearest(place{ref: o.Ref()}); n != nil && !touched[n]; n = n.parent {
			touched[n] = true
		}
	}
	for _, change := range written {
		if change.Kind != diff.Changed || len(change.Attributes) > 0 {
			touch(old, change.Before)
			touch(next, change.After)
		}
	}
	return touched
}
