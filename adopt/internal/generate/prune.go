package generate

import (
	"regexp"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/adopt/internal/schema"
	"github.com/tfsurgeon/tfsurgeon/adopt/internal/value"
)

// A default is a flag, a number or a keyword; an ID or a sentence is not.
var keyword = regexp.MustCompile(`^([\w/]{1,40}|[a-z]+(-[a-z]+)+)$`)

// PossibleDefaults lists the arguments that may only repeat what the provider would choose.
// An item of a longer list is left out, since the items differ from one object to the next.
func (d *Draft) PossibleDefaults() []value.Path {
	var paths []value.Path
	value.Leaves(d.args, func(path value.Path, leaf any) {
		node, around := d.schema.At(path), d.schema.At(path[:max(len(path)-1, 0)])
		text, isText := leaf.(string)
		if len(path) == 0 || node == nil || !node.Optional || value.Empty(leaf) || around.Kind != schema.Object || around.Plain ||
			isText && (!keyword.MatchString(text) || text == d.real["id"] || path.Name() == "name") || d.standsIn(path) {
			return
		}
		for i, step := range path {
			if step.IsIndex && value.Size(value.Get(d.args, path[:i])) > 1 {
				return
			}
		}
		paths = append(paths, path)
	})
	return paths
}

// Without returns a copy of the block that lacks the given arguments and ignores nothing.
func (d *Draft) Without(paths []value.Path) *Draft {
	args := value.Clone(d.args)
	for _, path := range paths {
		value.Delete(args, path)
	}
	return &Draft{schema: d.schema, real: d.real, args: args}
}

// DropDefaults leaves out each argument among known that has the value which planned
// gives it. If a plan then shows a difference, Match puts the argument back.
func (d *Draft) DropDefaults(known []value.Path, planned any) {
	for _, path := range d.PossibleDefaults() {
		isKnown := slices.ContainsFunc(known, func(p value.Path) bool { return slices.Equal(p, path) })
		if isKnown && value.Equal(value.Get(d.args, path), value.Get(planned, path)) {
			value.Delete(d.args, path)
		}
	}
}
