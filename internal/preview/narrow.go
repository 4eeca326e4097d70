package preview

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/match"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Narrow keeps the changes to what any pattern selects in either state, so a move is found by
// both its addresses. Outputs go by output.NAME. A pattern that selects nothing is an error.
func Narrow(result *diff.Result, before, after *statefile.State, patterns []string) (*diff.Result, error) {
	if len(patterns) == 0 {
		return result, nil
	}
	objects, outputs := map[*statefile.Object]bool{}, map[string]bool{}
	indexes := []*match.Index{match.New(before.Objects()), match.New(after.Objects())}
	allOutputs := slices.Concat(before.Outputs(), after.Outputs())
	for _, pattern := range patterns {
		found := false
		for _, output := range allOutputs {
			if match.Text(pattern, "output."+output.Name) {
				outputs[output.Name], found = true, true
			}
		}
		var miss error
		for _, index := range indexes {
			matches, err := index.Find(pattern)
			if err != nil {
				miss = err
			}
			for _, m := range matches {
				objects[m.Object], found = true, true
			}
		}
		if !found {
			return nil, miss
		}
	}
	return &diff.Result{
		Objects: slices.DeleteFunc(slices.Clone(result.Objects), func(c diff.ObjectChange) bool { return !objects[c.Before] && !objects[c.After] }),
		Outputs: slices.DeleteFunc(slices.Clone(result.Outputs), func(c diff.OutputChange) bool { return !outputs[c.Name] }),
	}, nil
}
