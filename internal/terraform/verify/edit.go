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
	// arrived has them by where they are now, and left has the places that they had.
	arrived map[statefile.Ref]diff.ObjectChange
	left    map[statefile.Ref]diff.ObjectChange
}

func newEdit(before, after []byte) *edit {
	e := &edit{
		before:  parsed(nil, before),
		arrived: map[statefile.Ref]diff.ObjectChange{},
		left:    map[statefile.Ref]diff.ObjectChange{},
	}
	e.after = parsed(e.before, after)
	for _, change := range diff.Compare(e.before, e.after).Objects {
		otherFields := slices.ContainsFunc(change.Fields, func(v diff.ValueChange) bool { return !v.Path.HasPrefix(dependenciesField) })
		if change.Kind == diff.Changed && len(change.Attributes) == 0 && !otherFields {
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

func parsed(relative *statefile.State, data []byte) *statefile.State {
	state, err := relative.Reparse(data)
	if err != nil {
		return statefile.New()
	}
	return state
}

// origin is where an object of the candidate was before. An added one was nowhere, but
// takes the place of any that was at its address.
func (e *edit) origin(ref statefile.Ref) statefile.Ref {
	if change := e.arrived[ref]; change.Before != nil {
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

// doomed reports an object of the candidate that the next apply was bound to destroy.
func (e *edit) doomed(c tfplan.Change) bool {
	o := e.after.Object(c.StoredRef())
	return c.Deposed != "" || o != nil && o.Tainted()
}

// causes recognises the planned changes that the edit accounts for with no plan to compare: the create
// of an object that it removes, moves or gives other values, and the update of an attribute that it sets.
func (e *edit) causes(c tfplan.Change) bool {
	ref := c.StoredRef()
	if c.Kind == tfplan.KindCreate {
		displaces := func(change diff.ObjectChange) bool {
			return change.Before != nil && (change.Kind != diff.Changed || len(change.Attributes) > 0)
		}
		return displaces(e.left[ref]) || displaces(e.arrived[ref])
	}
	return slices.ContainsFunc(c.Paths, func(text string) bool {
		// Below the top, a state and a plan spell a dynamic value's paths differently.
		planned, err := statefile.ParsePath(text)
		return err == nil && len(planned) > 0 &&
			slices.ContainsFunc(e.arrived[ref].Attributes, func(a diff.ValueChange) bool { return a.Path.HasPrefix(planned[:1]) })
	})
}

func isManaged(o *statefile.Object) bool { return o != nil && o.Addr().Mode == statefile.Managed }

func isCurrent(o *statefile.Object) bool { return isManaged(o) && o.Ref().Deposed == "" }
