package browse

import (
	"github.com/tfsurgeon/tfsurgeon/statefile"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// Tree is the screen, whose cursor another can place.
type Tree interface {
	ui.Screen
	Land(Spot)
}

// Spot is what a search of many states has found in this one. The zero value is nowhere.
type Spot struct {
	// Object or Output is the row, and Path the attribute within it.
	Object statefile.Ref
	Output string
	Path   statefile.Path
	// Query, unless it is "", is searched for instead.
	Query string
}

// Land puts the cursor on a spot.
func (s *screen) Land(spot Spot) {
	defer s.settle()
	if spot.Query != "" {
		s.searchFor(spot.Query)
		return
	}
	at := place{ref: spot.Object}
	if spot.Output != "" {
		at = place{kind: outputNode, output: spot.Output}
	}
	if at == (place{}) {
		return
	}
	n := s.tree.find(at)
	if n == nil {
		s.host.Refuse("What was found is no longer at that address.")
		return
	}
	s.dropSearch()
	s.show(n)
	s.inDetail = false
	if len(spot.Path) > 0 {
		s.detail.wanted = pathKey(spot.Path)
		s.detail.stale = true
	}
}

func (s *screen) searchFor(query string) {
	s.startSearch()
	if s.search == nil {
		return
	}
	s.search.input.SetValue(query)
	s.find()
	s.acceptQuery()
}
