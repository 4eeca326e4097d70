// Package estate has the screens of a set of states: the list to pick from, and the search of them all.
// It keeps a count for each state and the hits of one search, and never a state itself.
package estate

import (
	"context"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/browse"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

const unreachable = "That state cannot be reached."

// Estate is a set of states. It outlives the screens of whichever is open.
type Estate struct {
	host   *ui.Host
	shared sharedEnds
	census *census
	search *search
	enter  func(*stage.Stage) browse.Tree
	tree   browse.Tree // of the open state
}

// New starts to read the set, which must have a member. Enter makes a state the open one.
func New(host *ui.Host, set stateset.Set, enter func(*stage.Stage) browse.Tree) *Estate {
	e := &Estate{host: host, shared: sharedEndsOf(set.Members), census: newCensus(host, set), enter: enter}
	e.search = newSearch(e, set)
	e.census.readAll()
	return e
}

// Actions lead from the tree to the set.
func (e *Estate) Actions() []ui.Action {
	return []ui.Action{
		{Binding: ui.Key("states", "S"), Meaning: "states: switch to another of the set", Run: func(ui.Selection) { e.Pick() }},
		{Binding: ui.Key("find", "F"), Meaning: "find an address or a value in all the states", Run: func(ui.Selection) { e.search.open() }},
	}
}

// Pick lists the states, to open one.
func (e *Estate) Pick() {
	p := e.openPicker("States", "open", func(m stateset.Member) { e.visit(m, browse.Spot{}) })
	p.search = e.search.open
}

// PickOther lists the states, to choose any but the open one. The list stays below what chosen opens.
func (e *Estate) PickOther(title string, chosen func(stateset.Member)) {
	e.openPicker(title, "choose", func(m stateset.Member) {
		if e.isOpen(m) {
			e.host.Refuse("That is the open state. Choose another.")
			return
		}
		chosen(m)
	})
}

func (e *Estate) isOpen(m stateset.Member) bool {
	s := e.host.Stage()
	return s != nil && m.Err == nil && m.Target.Store.Location() == s.Target.Store.Location()
}

// visit shows a spot of a member. The open state is not read again, so it keeps its staged edits.
func (e *Estate) visit(m stateset.Member, spot browse.Spot) {
	if e.isOpen(m) {
		e.host.Home()
		e.tree.Land(spot)
		return
	}
	e.host.ConfirmLeaving(m.Name(), func() {
		origin := e.host.Session.ForMember(m)
		e.host.Block("Opening "+termtext.Line(m.Name()), func(ctx context.Context, _ *ui.Job) (func(), error) {
			opened, err := stage.Open(ctx, origin, m.Target)
			if err != nil {
				return nil, err
			}
			return func() {
				e.tree = e.enter(opened)
				e.tree.Land(spot)
			}, nil
		})
	})
}
