package generate

import (
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// A default is a flag, a number or a keyword; an ID or a sentence is not.
var keyword = lazy.Regexp(`^([\w/]{1,40}|[a-z]+(-[a-z]+)+)$`)

// PossibleDefaults lists the arguments that may only repeat what the provider would choose.
// An item of a longer list is left out, since the items differ from one object to the next.
func (d *Draft) PossibleDefaults() []statefile.Path {
	var paths []statefile.Path
	attr.Leaves(d.args, func(path statefile.Path, leaf any) {
		node := d.schema.At(path)
		around := d.schema.At(path[:max(len(path)-1, 0)])
		text, isText := leaf.(string)
		if len(path) == 0 || node == nil || !node.Optional || attr.Empty(leaf) || around.Kind != schema.Object || around.Plain ||
			(isText && (!keyword().MatchString(text) || text == d.real["id"] || attr.LastName(path) == "name")) || d.standsIn(path) {
			return
		}
		for i, step := range path {
			if attr.IsIndex(step) && attr.Size(attr.Get(d.args, path[:i])) > 1 {
				return
			}
		}
		paths = append(paths, path)
	})
	return paths
}

// Without returns a copy of the block that lacks one argument and ignores nothing.
func (d *Draft) Without(path statefile.Path) *Draft {
	args := attr.Clone(d.args)
	attr.Delete(args, path)
	return &Draft{schema: d.schema, real: d.real, args: args}
}

// DropDefault leaves out an argument that has its default value, unless that would
// leave an empty nested block. If a plan then shows a difference, Match puts it back.
func (d *Draft) DropDefault(path statefile.Path, byDefault any) {
	alone := len(path) > 1 && attr.Size(attr.Get(d.args, path[:len(path)-1])) == 1
	if !alone && attr.Equal(attr.Get(d.args, path), byDefault) {
		attr.Delete(d.args, path)
	}
}
