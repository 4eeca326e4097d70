package preview

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Narrow keeps the changes to what any pattern selects in either state, so a move is found by
// both its addresses. Outputs go by output.NAME. A pattern that selects nothing is an error.
func Narrow(result *diff.Result, before, after *statefile.State, patterns []string) (*diff.Result, error) {
	if len(patterns) == 0 {
		return result, nil
	}
	objects := map[*statefile.Object]bool{}
	outputs := map[string]bool{}
	indexes := []*selector.Index{selector.New(before.Objects()), selector.New(after.Objects())}
	allOutputs := selector.NewOutputs(slices.Concat(before.Outputs(), after.Outputs()))
	for _, pattern := range patterns {
		found := false
		for _, name := range allOutputs.Find(pattern) {
			outputs[name] = true
			found = true
		}
		for _, index := range indexes {
			for _, m := range index.Matches(pattern) {
				objects[m.Object] = true
				found = true
			}
		}
		if !found {
			_, err := indexes[1].Find(pattern)
			return nil, err
		}
	}
	return &diff.Result{
		Objects: slices.DeleteFunc(slices.Clone(result.Objects), func(c diff.ObjectChange) bool { return !objects[c.Before] && !objects[c.After] }),
		Outputs: slices.DeleteFunc(slices.Clone(result.Outputs), func(c diff.OutputChange) bool { return !outputs[c.Name] }),
	}, nil
}
