package op

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Warnings are the notes that a change calls for, whichever command made it. They are worded as
// the ops' own, so that repeats can be left out. Elsewhere are the transaction's other states, as it leaves them.
func Warnings(changes *diff.Result, after *statefile.State, elsewhere ...*statefile.State) (notes []string) {
	var dropped []*statefile.Object
	for _, change := range changes.Objects {
		if change.Kind == diff.Removed || len(change.Attributes) > 0 {
			dropped = append(dropped, change.Before)
		}
	}
	if slices.ContainsFunc(dropped, identity.Generated) {
		kept := [][]*statefile.Object{after.Objects()}
		for _, state := range elsewhere {
			kept = append(kept, state.Objects())
		}
		notes = lostValues(identity.Lost(dropped, kept...))
	}
	return notes
}

// lostValues warns of what verification cannot: a plan is just as clean with another password, or with none.
func lostValues(lost []*statefile.Object) []string {
	if len(lost) == 0 {
		return nil
	}
	var names []string
	for _, o := range lost {
		names = append(names, o.Ref().String())
	}
	slices.Sort(names)
	return []string{"The state is the only copy of these generated values, and this change drops them: " + render.Line(render.Some(names, mostListed)) +
		".\nNo plan shows whether they are still in use, so save any that are. Afterwards only an earlier version of the state has them."}
}
