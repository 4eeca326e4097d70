package salvage

import (
	"cmp"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// fork is the states that git merged by lines. The ancestor may be nil.
type fork struct{ ancestor, ours, theirs *statefile.State }

// merge settles only outputs, which the next apply computes again. It returns nil if the sides cannot share a file.
func (f *fork) merge() *diff.MergeResult {
	later := diff.Theirs
	if f.ours.Serial() > f.theirs.Serial() {
		later = diff.Ours
	}
	merged, _ := diff.Merge(f.ours, f.theirs, diff.MergeOptions{Base: f.ancestor, Choose: func(c diff.Conflict) diff.Side {
		if c.Ours != nil || c.Theirs != nil {
			return ""
		}
		return later
	}})
	return merged
}

// bearsOut reports whether text has just the objects of the merge, and no output that neither side has.
func (f *fork) bearsOut(text []byte, merged *diff.MergeResult) bool {
	state, err := statefile.Parse(text)
	if err != nil || merged == nil || merged.State == nil {
		return false
	}
	changes := diff.Compare(merged.State, state)
	return !slices.ContainsFunc(changes.Objects, matters) && !slices.ContainsFunc(changes.Outputs, func(c diff.OutputChange) bool {
		return c.After != nil && !hasOutput(f.ours, c.After) && !hasOutput(f.theirs, c.After)
	})
}

// matters is false of a data source and of dependencies, which the next apply works out afresh.
func matters(c diff.ObjectChange) bool {
	return cmp.Or(c.Before, c.After).Addr().Mode == statefile.Managed && (c.Kind != diff.Changed || len(c.Attributes) > 0 ||
		slices.ContainsFunc(c.Fields, func(v diff.ValueChange) bool { return v.Path.String() != "dependencies" }))
}

func hasOutput(state *statefile.State, want *statefile.Output) bool {
	return slices.ContainsFunc(state.Outputs(), func(o statefile.Output) bool {
		return o.Name == want.Name && o.Sensitive == want.Sensitive && sameJSON(o.Value, want.Value)
	})
}
