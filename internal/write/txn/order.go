package txn

import (
	"fmt"
	"slices"
)

// Gives declares, once the proposals are made, that objects leave from for to. Commit then writes
// and reads back to before from, so that a crash leaves an object in both states and never in neither.
// It refuses objects that flow in a circle, for which no order is safe, and secrets that would lose their encryption.
func (t *Txn) Gives(from, to *Side) error {
	if from == to || to.feeds(from) {
		return fmt.Errorf("objects would move from %s to %s and also, directly or through other states, the other way. "+
			"A crash could then lose some whichever state is written first, so make the moves of one direction first, and the rest in a second run",
			from.location(), to.location())
	}
	if !slices.Contains(from.receivers, to) {
		from.receivers = append(from.receivers, to)
	}
	to.Purpose.Receives = true
	return t.checkStaysEncrypted()
}

// feeds reports whether objects flow from s to other, in any number of steps.
func (s *Side) feeds(other *Side) bool {
	return slices.ContainsFunc(s.receivers, func(next *Side) bool { return next == other || next.feeds(other) })
}

// writeOrder is Sides, with each receiver ahead of those that give to it. The journal keeps
// this order, which repair follows and undo reverses.
func (t *Txn) writeOrder() []*Side {
	var order []*Side
	var visit func(*Side)
	visit = func(side *Side) {
		if slices.Contains(order, side) {
			return
		}
		for _, receiver := range side.receivers {
			visit(receiver)
		}
		order = append(order, side)
	}
	for _, side := range t.Sides {
		visit(side)
	}
	return order
}
