package op

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Warnings are the notes that a change calls for, whichever command made it. They are worded as
// the ops' own, so that repeats can be left out. Elsewhere are the transaction's other states, as it leaves them.
func Warnings(changes *diff.Result, after *statefile.State, elsewhere ...*statefile.State) (notes []string) {
	var dropped []*statefile.Object
	var arrivals []statefile.Addr
	for _, change := range changes.Objects {
		if change.Kind == diff.Added || change.Kind == diff.Moved {
			arrivals = append(arrivals, change.After.Addr())
		}
		if change.Kind == diff.Removed || slices.ContainsFunc(change.Attributes, overwrites) {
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
	return append(notes, mixedKeys(arrivals, after.Select)...)
}

// overwrites is false for a change that only fills in what was null or missing.
func overwrites(change diff.ValueChange) bool {
	return len(change.Before) > 0 && !jsonspan.Value(change.Before).IsNull()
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
	return []string{"The state is the only copy of these generated values, and this change drops them: " + termtext.Line(termtext.Some(names, mostListed)) +
		".\nNo plan shows whether they are still in use, so save any that are. Afterwards only an earlier version of the state has them."}
}

// mixedKeys warns of each resource that arrivals leave with both count's and for_each's keys, or with keys and none.
func mixedKeys(arrivals []statefile.Addr, objectsOf func(statefile.Addr) []*statefile.Object) (notes []string) {
	kindOf := func(o *statefile.Object) [2]bool {
		_, number := o.Addr().Key.Int()
		return [2]bool{o.Addr().Key.IsZero(), number}
	}
	checked := map[statefile.Addr]bool{}
	for _, addr := range arrivals {
		resource := addr.Resource()
		if checked[resource] {
			continue
		}
		checked[resource] = true
		// Keys are ordered by kind, so the ends tell.
		if objects := objectsOf(resource); kindOf(objects[0]) != kindOf(objects[len(objects)-1]) {
			notes = append(notes, resource.String()+" now has keys of more than one kind. Terraform will destroy the instances whose keys its block does not declare.")
		}
	}
	return notes
}
