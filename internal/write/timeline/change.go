package timeline

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Change is what one write did to one object.
type Change struct {
	Action          diff.Kind `json:"action"`
	Address         string    `json:"address"`
	Deposed         string    `json:"deposed,omitempty"`
	PreviousAddress string    `json:"previous_address,omitempty"`
	PreviousDeposed string    `json:"previous_deposed,omitempty"`
	// Replaced means that the address now stands for another real object.
	Replaced bool `json:"replaced,omitempty"`
	// Attributes and Fields have only top-level names, since the keys of a map may be secret.
	Attributes []string `json:"attributes,omitempty"`
	Fields     []string `json:"fields,omitempty"`

	// token is the same for an object that is removed and later added again, at any address. It is "" if nothing tells.
	token string
}

// delta is the difference between two states, without values.
type delta struct {
	Objects []Change `json:"objects,omitempty"`
	// Tokens are those of the Objects, by position.
	Tokens  map[int]string `json:"tokens,omitempty"`
	Outputs []string       `json:"outputs,omitempty"`
}

func (c *cache) deltaOf(before, after *statefile.State) delta {
	result := diff.Compare(before, after)
	d := delta{Tokens: map[int]string{}}
	for i, found := range result.Objects {
		change := Change{
			Action: found.Kind, Address: found.Ref().Addr.String(), Deposed: found.Ref().Deposed,
			Attributes: topNames(found.Attributes), Fields: topNames(found.Fields),
		}
		switch found.Kind {
		case diff.Added:
			d.Tokens[i] = c.token(after, found.After)
		case diff.Removed:
			d.Tokens[i] = c.token(before, found.Before)
		case diff.Moved:
			change.PreviousAddress = found.Before.Addr().String()
			change.PreviousDeposed = found.Before.Ref().Deposed
		case diff.Changed:
			change.Replaced = found.After.Addr().Mode == statefile.Managed && identity.Compare(found.Before, found.After) == identity.Distinct
		}
		d.Objects = append(d.Objects, change)
	}
	for _, output := range result.Outputs {
		d.Outputs = append(d.Outputs, output.Name)
	}
	return d
}

// changes returns the Objects with their tokens.
func (d delta) changes() []Change {
	changes := slices.Clone(d.Objects)
	for i := range changes {
		changes[i].token = d.Tokens[i]
	}
	return changes
}

// token covers the lineage, which the cache does not hold, so that even with the key no guess at an ID can be checked.
func (c *cache) token(state *statefile.State, o *statefile.Object) string {
	mark := identity.Telling(o)
	if mark == "" {
		return ""
	}
	parts := []string{state.Lineage(), identity.Provider(o), typefacts.Family(o.Addr().Type), mark}
	return c.digest([]byte(strings.Join(parts, "\x00")))
}

func topNames(changes []diff.ValueChange) (names []string) {
	for _, change := range changes {
		if len(change.Path) > 0 {
			names = append(names, change.Path[:1].String())
		}
	}
	return slices.Compact(names)
}

// Subject is the object's address, with its deposed key.
func (c Change) Subject() string { return subject(c.Address, c.Deposed) }

func (c Change) previousSubject() string { return subject(c.PreviousAddress, c.PreviousDeposed) }

func subject(address, deposed string) string {
	if deposed == "" {
		return address
	}
	return address + " (deposed " + deposed + ")"
}

// String marks the change as a preview does.
func (c Change) String() string {
	switch c.Action {
	case diff.Added:
		return "+ " + c.Subject()
	case diff.Removed:
		return "- " + c.Subject()
	case diff.Moved:
		return "> " + c.previousSubject() + " -> " + c.Subject()
	}
	return "~ " + c.Subject()
}

// mostSummarised bounds the changes that a Summary names.
const mostSummarised = 2

// Summary says in a few words what the write did.
func (e *Entry) Summary() string {
	switch {
	case e.Problem != "":
		return "cannot be read"
	case e.Deleted:
		return "no state"
	case e.Uncompared:
		return "not compared"
	case e.Oldest:
		return "oldest copy, " + termtext.Count(len(e.Changes), "object")
	case e.NewLineage:
		return "new lineage"
	}
	var items []string
	// What went is what people look for, so it comes first.
	for _, action := range []diff.Kind{diff.Removed, diff.Moved, diff.Added, diff.Changed} {
		for _, change := range e.Changes {
			if change.Action == action {
				items = append(items, change.String())
			}
		}
	}
	for _, name := range e.Outputs {
		items = append(items, "~ output."+name)
	}
	if len(items) == 0 {
		return "no object differs"
	}
	return termtext.Some(items, mostSummarised)
}
