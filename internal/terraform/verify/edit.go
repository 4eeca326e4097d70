package verify

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// edit is the difference between the two states, from which every check is derived.
type edit struct {
	// A state that is absent or does not parse counts as empty.
	before, after *statefile.State
	// changes leaves out the objects whose dependency records only follow a move.
	changes []diff.ObjectChange
	// arrived has the changes by where the candidate has their objects.
	arrived map[statefile.Ref]diff.ObjectChange
	// left has them by where the state before had their objects.
	left map[statefile.Ref]diff.ObjectChange
}

func newEdit(before, after []byte) *edit {
	e := &edit{
		before:  parseOrEmpty(nil, before),
		arrived: map[statefile.Ref]diff.ObjectChange{},
		left:    map[statefile.Ref]diff.ObjectChange{},
	}
	e.after = parseOrEmpty(e.before, after)
	for _, change := range diff.Compare(e.before, e.after).Objects {
		otherFields := slices.ContainsFunc(change.Fields, func(v diff.ValueChange) bool { return !v.Path.HasPrefix(dependenciesField) })
		if keepsValuesInPlace(change) && !otherFields {
			continue
		}
		e.changes = append(e.changes, change)
		if change.Before != nil {
			e.left[change.Before.Ref()] = change
		}
		if change.After != nil {
			e.arrived[change.After.Ref()] = change
		}
	}
	return e
}

var dependenciesField = statefile.Path{statefile.StringKey("dependencies")}

// parseOrEmpty gives an empty state for data that does not parse. A similar state, which may be nil, speeds the parsing.
func parseOrEmpty(similar *statefile.State, data []byte) *statefile.State {
	state, err := similar.Reparse(data)
	if err != nil {
		return statefile.New()
	}
	return state
}

// origin returns where the state before had an object of the candidate. For an added object it
// returns the same address, so that the object is compared with whatever was planned there.
func (e *edit) origin(ref statefile.Ref) statefile.Ref {
	change := e.arrived[ref]
	if change.Before != nil {
		return change.Before.Ref()
	}
	return ref
}

// concerns reports a place that the write fills, empties or changes.
func (e *edit) concerns(ref statefile.Ref) bool {
	_, arrived := e.arrived[ref]
	_, left := e.left[ref]
	return arrived || left
}

// isDeposedOrTainted reports a deposed or tainted object of the candidate, which the next apply destroys whatever the write does.
func (e *edit) isDeposedOrTainted(c tfplan.Change) bool {
	o := e.after.Object(c.StoredRef())
	tainted := o != nil && o.Tainted()
	return c.Deposed != "" || tainted
}

// causes recognises the planned changes that the edit accounts for with no plan to compare: the create
// of an object that it removes, moves or gives other values, and the update of an attribute that it sets.
func (e *edit) causes(c tfplan.Change) bool {
	ref := c.StoredRef()
	if c.Kind == tfplan.KindCreate {
		return disturbsObject(e.left[ref]) || disturbsObject(e.arrived[ref])
	}
	for _, text := range c.Paths {
		planned, err := statefile.ParsePath(text)
		if err != nil || len(planned) == 0 {
			continue
		}
		// Only the attributes compare: below them, a state and a plan spell a dynamic value's paths differently.
		for _, edited := range e.arrived[ref].Attributes {
			if edited.Path.HasPrefix(planned[:1]) {
				return true
			}
		}
	}
	return false
}

// disturbsObject reports a change that removes, moves or gives other values to an object that was there.
func disturbsObject(change diff.ObjectChange) bool {
	return change.Before != nil && !keepsValuesInPlace(change)
}

// keepsValuesInPlace reports a change to nothing but an object's record, such as its taint or its provider.
func keepsValuesInPlace(change diff.ObjectChange) bool {
	return change.Kind == diff.Changed && len(change.Attributes) == 0
}

// mayMeanAnotherObject reports a change that leaves a new record, or one with other values or another provider.
func mayMeanAnotherObject(change diff.ObjectChange) bool {
	if change.Before == nil {
		return true
	}
	return len(change.Attributes) > 0 || change.Before.Provider() != change.After.Provider()
}

func isManaged(o *statefile.Object) bool { return o != nil && o.Addr().Mode == statefile.Managed }

// isCurrent reports a managed object that is not deposed.
func isCurrent(o *statefile.Object) bool { return isManaged(o) && o.Ref().Deposed == "" }
