package txn

import (
	"cmp"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// causedBy recognises the planned changes that an edit accounts for with no plan to compare: the create
// of an object that it removes, moves or gives other values, and the update of an attribute that it sets.
func causedBy(edit *diff.Result) func(tfrun.Change) bool {
	disturbed, edited := map[string]bool{}, map[string][]diff.ValueChange{}
	for _, o := range edit.Objects {
		if o.Before == nil {
			continue
		}
		if o.After != nil && o.After.Ref() == o.Before.Ref() && len(o.Attributes) == 0 {
			continue
		}
		for _, object := range []*statefile.Object{o.Before, o.After} {
			if object != nil && object.Ref().Deposed == "" {
				disturbed[object.Addr().String()] = true
			}
		}
		if o.After != nil && o.After.Ref().Deposed == "" {
			edited[o.After.Addr().String()] = o.Attributes
		}
	}
	return func(c tfrun.Change) bool {
		stored := cmp.Or(c.PreviousAddress, c.Address)
		if c.Kind == tfrun.KindCreate {
			return disturbed[stored]
		}
		return slices.ContainsFunc(c.Paths, func(text string) bool {
			// Below the top, a state and a plan spell a dynamic value's paths differently.
			planned, err := statefile.ParsePath(text)
			return err == nil && len(planned) > 0 &&
				slices.ContainsFunc(edited[stored], func(a diff.ValueChange) bool { return a.Path.HasPrefix(planned[:1]) })
		})
	}
}
