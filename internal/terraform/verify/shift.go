package verify

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

// This file judges the moves that put shifted keys right, after an item has left or joined a resource's list.

// keepsHalfOfReplacement reports what is left of a replacement once the write has put shifted keys right.
// Was is what the plan before did to the finding's object.
func (j *judge) keepsHalfOfReplacement(f Finding, was tfplan.Change) bool {
	switch f.Kind {
	case tfplan.KindDestroy:
		// The object was to be destroyed anyway, and the one that takes its address belongs there.
		wasReplaced := was.Kind == tfplan.KindReplace && storedID(f.Change) == storedID(was)
		return wasReplaced && j.isPutRight(was) && j.isOddOneOut(f.Change)
	case tfplan.KindCreate:
		// An object was to be made here anyway, and the one that leaves belongs where it goes.
		replaced := j.before.stored[f.Ref()]
		vacated := replaced.Kind == tfplan.KindReplace && j.edit.after.Object(f.Ref()) == nil
		return vacated && j.isPutRight(replaced) && j.isOddOneOut(f.Change)
	}
	return false
}

// undoesShiftedUpdate is keepsHalfOfReplacement for objects that would have been updated to their neighbours' values.
// The resource was to lose or gain an object anyway, and the write has that happen to the item that left or joined its list.
func (j *judge) undoesShiftedUpdate(f Finding, was tfplan.Change) bool {
	wasHere := j.before.stored[f.Ref()]
	switch f.Kind {
	case tfplan.KindDestroy:
		tradesPlaces := was.Kind == tfplan.KindUpdate && wasHere.Kind == tfplan.KindDestroy && inOneResource(was, f.Change)
		return tradesPlaces && storedID(f.Change) == storedID(was) && j.isPutRight(was) && j.isOddOneOut(f.Change)
	case tfplan.KindCreate:
		vacated := wasHere.Kind == tfplan.KindUpdate && j.edit.after.Object(f.Ref()) == nil
		if !vacated || !j.isPutRight(wasHere) {
			return false
		}
		isFilled := func(c tfplan.Change) bool { return inOneResource(c, f.Change) && j.isPutRight(c) }
		return slices.ContainsFunc(j.before.creates[f.Addr.Type], isFilled) && j.isOddOneOut(f.Change)
	}
	return false
}

func inOneResource(a, b tfplan.Change) bool { return a.Addr.Config() == b.Addr.Config() }

// isPutRight reports a change of the plan before that is at either end of a move which takes an object to its own item.
func (j *judge) isPutRight(was tfplan.Change) bool {
	if j.isSettled(was) {
		return true
	}
	return slices.ContainsFunc(j.verdict.Findings, func(f Finding) bool {
		atEitherEnd := f.Address == was.Address || j.edit.origin(f.StoredRef()) == was.StoredRef()
		return atEitherEnd && j.followsEditedItem(f.Change)
	})
}

// isOddOneOut reports that a destroy is of the item that left the list, or a create of the one that joined it.
// Every instance that still changes must be plainly closer to the object it gets than to this one. A doubt counts against.
func (j *judge) isOddOneOut(odd tfplan.Change) bool {
	for _, f := range j.verdict.Findings {
		if !rewritesObject(f.Kind) || !inOneResource(f.Change, odd) {
			continue
		}
		if f.Values == nil || odd.Values == nil || !j.withinPairLimit(1) {
			return false
		}
		pair := j.pairingOf(f.Change)
		if odd.Kind == tfplan.KindDestroy && !pair.beatsObject(odd) {
			return false
		}
		if odd.Kind == tfplan.KindCreate && !pair.beatsInstance(odd) {
			return false
		}
	}
	return true
}

// followsEditedItem reports the update of an object that has moved to the new key of its item, which was edited too.
func (j *judge) followsEditedItem(c tfplan.Change) bool {
	if c.Kind != tfplan.KindUpdate || c.Values == nil {
		return false
	}
	was := j.before.stored[j.edit.origin(c.StoredRef())]
	if was.Values == nil || was.Address == c.Address || !inOneResource(was, c) {
		return false
	}
	wasHere, wasOccupied := j.before.stored[c.Ref()]
	if !wasOccupied {
		wasHere = j.before.unstored[c.Address]
	}
	if wasHere.Values == nil {
		return false
	}
	pair := j.pairingOf(c)
	setsOtherValues := len(pair.planned.without(pair.stored).without(factsOf(wasHere.Values.After))) > 0
	return !setsOtherValues && pair.beatsObject(wasHere) && pair.beatsInstance(was)
}
