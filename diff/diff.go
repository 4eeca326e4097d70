// Package diff compares and merges states by object and attribute, whatever their layout.
// Its results hold stored values, secrets included.
package diff

import (
	"encoding/json"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Kind says what happened to an object or an output.
type Kind string

// The kinds. A moved object may have changed too.
const (
	Added   Kind = "added"
	Removed Kind = "removed"
	Changed Kind = "changed"
	Moved   Kind = "moved"
)

// Result is what differs between two states. Serial, lineage, versions and check results are not compared.
type Result struct {
	Objects []ObjectChange // in address order
	Outputs []OutputChange // by name
}

// Empty reports whether nothing differs.
func (r *Result) Empty() bool { return len(r.Objects)+len(r.Outputs) == 0 }

// ObjectChange is one object's difference.
type ObjectChange struct {
	Kind          Kind
	Before, After *statefile.Object // nil where the object is absent
	// Attributes and Fields are set when both are present. Fields are the rest of the record, under
	// version 4's names: provider, status, schema_version, dependencies, private and so on.
	Attributes, Fields []ValueChange

	mixed bool // the two states differ in format
}

// Ref returns where the object is, or was if it has been removed.
func (c ObjectChange) Ref() statefile.Ref {
	if c.After != nil {
		return c.After.Ref()
	}
	return c.Before.Ref()
}

// ValueChange is one differing value. Before or After is nil where it is absent.
type ValueChange struct {
	Path          statefile.Path
	Before, After json.RawMessage
}

// OutputChange is one output's difference.
type OutputChange struct {
	Kind          Kind
	Name          string
	Before, After *statefile.Output // nil where the output is absent
}

// Compare returns what changed from one state to another, of any format version. An object has
// moved if another address holds the same attributes or, failing that, is the only one with its type and ID.
func Compare(before, after *statefile.State) *Result {
	legacy := before.Version() < 4 || after.Version() < 4
	c := comparison{legacy: legacy, mixed: legacy && before.Version() != after.Version()}
	gone, come := c.differing(before.Objects(), after.Objects())
	result := &Result{Outputs: c.outputs(before.Outputs(), after.Outputs())}
	for _, change := range pair(gone, come, jsonspan.StyleOf(before.Text()) != jsonspan.StyleOf(after.Text())) {
		if change.Before != nil && change.After != nil {
			change.Attributes, change.Fields = c.objects(change.Before, change.After)
			change.mixed = c.mixed
		}
		if change.Kind != Changed || len(change.Attributes)+len(change.Fields) > 0 {
			result.Objects = append(result.Objects, change)
		}
	}
	slices.SortStableFunc(result.Objects, func(a, b ObjectChange) int { return a.Ref().Compare(b.Ref()) })
	return result
}

type comparison struct {
	legacy bool // either state is of version 1 to 3
	mixed  bool // and the other is of another version
}

// differing walks two ordered lists, and drops the objects that are plainly the same in both.
func (c comparison) differing(before, after []*statefile.Object) (gone, come []*statefile.Object) {
	for len(before) > 0 && len(after) > 0 {
		a := before[0]
		b := after[0]
		order := 0
		if a.Ref() != b.Ref() {
			order = a.Ref().Compare(b.Ref())
		}
		same := order == 0 && c.plainlySame(a, b)
		if order <= 0 {
			before = before[1:]
			if !same {
				gone = append(gone, a)
			}
		}
		if order >= 0 {
			after = after[1:]
			if !same {
				come = append(come, b)
			}
		}
	}
	return append(gone, before...), append(come, after...)
}

func (c comparison) plainlySame(a, b *statefile.Object) bool {
	x := jsonspan.Value(a.JSON())
	y := jsonspan.Value(b.JSON())
	return a.Provider() == b.Provider() && a.Tainted() == b.Tainted() && (string(x) == string(y) || jsonspan.SameTokens(x, y)) &&
		(!c.legacy || slices.Equal(a.Dependencies(), b.Dependencies()))
}

func (c comparison) outputs(before, after []statefile.Output) (changes []OutputChange) {
	for len(before)+len(after) > 0 {
		switch {
		case len(after) == 0 || (len(before) > 0 && before[0].Name < after[0].Name):
			changes = append(changes, OutputChange{Removed, before[0].Name, &before[0], nil})
			before = before[1:]
		case len(before) == 0 || after[0].Name < before[0].Name:
			changes = append(changes, OutputChange{Added, after[0].Name, nil, &after[0]})
			after = after[1:]
		default:
			a := &before[0]
			b := &after[0]
			if !c.sameOutput(a, b) {
				changes = append(changes, OutputChange{Changed, a.Name, a, b})
			}
			before = before[1:]
			after = after[1:]
		}
	}
	return changes
}

func (c comparison) sameOutput(a, b *statefile.Output) bool {
	return a.Sensitive == b.Sensitive && (values{loose: c.mixed}).equal(jsonspan.Value(a.Value), jsonspan.Value(b.Value)) &&
		(c.mixed || jsonspan.Equal(jsonspan.Value(a.Type), jsonspan.Value(b.Type)))
}
