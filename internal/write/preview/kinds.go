package preview

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
)

// Kinds has a line for each kind of difference, and names no object, so that alike changes to many states read the same.
func (p *Preview) Kinds() []string {
	var kinds []string
	add := func(kind string) {
		if !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	for _, o := range p.Objects {
		if o.Action != diff.Changed {
			add(symbols[o.Action] + " objects " + string(o.Action))
		}
		if len(o.Attributes) > 0 {
			add("~ attributes changed")
		}
		for _, field := range o.Fields {
			kind := "~ " + field.Path + " changed"
			if field.Path == "provider" || field.Path == "status" {
				head, _ := field.lines()
				kind = "~ " + head
			}
			add(kind)
		}
	}
	for _, output := range p.Outputs {
		add(symbols[output.Action] + " outputs " + string(output.Action))
	}
	return kinds
}
