// Package movefinder finds the moves that a refactor needs, by pairing a plan's destroys with its creates.
// The pairing is pure; only Run plans.
package movefinder

import (
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// object is one that the plan destroys or creates. Its trees are decoded plan JSON.
type object struct {
	addr statefile.Addr
	// provider names its provider configuration, or is "" if that could not be told.
	provider                   string
	values, unknown, sensitive any
	// arguments are those that a create's block sets. Nil stands for all.
	arguments map[string]bool
}

// label is what is left of an address without its modules' names.
func (o *object) label() string {
	label := o.addr.Name
	for _, step := range o.addr.Module.Steps() {
		label += step.Key.String()
	}
	return label + o.addr.Key.String()
}

// Ignore is an attribute, with all that is inside it, that may differ between a destroy and its create.
type Ignore struct{ resourceType, names string }

// providerPath stands for the provider configuration. Terraform reserves the name, so no attribute has it.
const providerPath = "provider"

// ParseIgnore reads TYPE.PATH. The type may be *. A position in the path stands for every position.
func ParseIgnore(text string) (Ignore, error) {
	resourceType, rest, _ := strings.Cut(text, ".")
	path, err := statefile.ParsePath(rest)
	if err != nil || resourceType == "" || namesOf(path) == "" {
		return Ignore{}, fmt.Errorf("%q is not TYPE.PATH, such as aws_instance.tags.Name or *.tags", text)
	}
	return Ignore{resourceType, namesOf(path)}, nil
}

type ignores []Ignore

func (all ignores) cover(resourceType string, path statefile.Path) bool {
	for _, i := range all {
		if (i.resourceType == "*" || i.resourceType == resourceType) && strings.HasPrefix(namesOf(path), i.names) {
			return true
		}
	}
	return false
}

// namesOf spells a path without its positions, with a dot after each name.
func namesOf(path statefile.Path) string {
	var names strings.Builder
	for _, step := range path {
		if name, ok := step.Text(); ok {
			names.WriteString(name + ".")
		}
	}
	return names.String()
}
