package op

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// followEdit recomputes the attributes that derive from the edited ones, and names those that it cannot.
// No plan would show them, since a provider computes them only once. The edit changed nothing outside within.
func (d *Draft) followEdit(before *statefile.Object, within statefile.Path) error {
	ref := before.Ref()
	changes := changesWithin(before, d.Editor.Object(ref), within)
	edited := changedAttributes(changes)
	if len(edited) == 0 {
		return nil
	}
	recomputed, err := d.recompute(d.Editor.Object(ref), edited)
	if err != nil {
		return err
	}
	if len(recomputed) > 0 {
		d.noteOnce("Recomputed %s from the new %s.", strings.Join(recomputed, ", "), strings.Join(edited, ", "))
	}
	stale := d.staleAttributes(before, edited, recomputed, tracesOfOldValues(changes))
	if len(stale) > 0 {
		d.noteOnce("In %s, %s seems to be made from the old %s, and was left as it is. Unless a refresh reads it again, set it too.",
			ref.Addr.Resource(), termtext.Line(strings.Join(stale, ", ")), termtext.Line(strings.Join(edited, ", ")))
	}
	return nil
}

// changesWithin compares only one place, so that an edit of a large object costs no comparison of all of it.
func changesWithin(before, after *statefile.Object, within statefile.Path) []diff.ValueChange {
	was, _ := before.Attribute(within)
	is, _ := after.Attribute(within)
	if was == nil || is == nil {
		if was == nil && is == nil {
			return nil
		}
		return []diff.ValueChange{{Path: within, Before: was, After: is}}
	}
	changes, _ := diff.Values(was, is) // Both are parts of a valid state.
	for i, change := range changes {
		changes[i].Path = slices.Concat(within, change.Path)
	}
	return changes
}

func changedAttributes(changes []diff.ValueChange) []string {
	var names []string
	for _, change := range changes {
		if len(change.Path) > 0 {
			name, _ := change.Path[0].Text()
			names = append(names, name)
		}
	}
	return slices.Compact(names)
}

// recompute returns the attributes that it changed. It leaves alone those that were edited, or that the object lacks.
func (d *Draft) recompute(o *statefile.Object, edited []string) (recomputed []string, err error) {
	formula := formulas[o.Addr().Type]
	if formula == nil || o.Addr().Mode != statefile.Managed {
		return nil, nil
	}
	attributes := jsonspan.Value(o.Attributes())
	values := formula(attributes, edited)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		stored := attributes.Key(name)
		if stored == nil || stored.Scalar() == values[name] || slices.Contains(edited, name) {
			continue
		}
		path := statefile.Path{statefile.StringKey(name)}
		err = errors.Join(err, d.Editor.SetAttribute(o.Ref(), path, []byte(jsonspan.Quote(values[name]))))
		recomputed = append(recomputed, name)
	}
	return recomputed, err
}

// staleAttributes are those that are as before, and are known or seen to be made from what was edited.
func (d *Draft) staleAttributes(before *statefile.Object, edited, recomputed, traces []string) []string {
	old := jsonspan.Value(before.Attributes())
	changed := slices.Concat(edited, recomputed)
	var stale []string
	for name, value := range old.Members() {
		if slices.Contains(changed, name) || value.IsNull() || d.isArgument(before, name) {
			continue
		}
		known := slices.ContainsFunc(edited, func(source string) bool { return derives(before.Addr().Type, name, source) })
		if known || holdsTrace(value, traces) {
			stale = append(stale, name)
		}
	}
	return stale
}

// isArgument reports an attribute that only the configuration sets, so that a plan shows if it is wrong.
func (d *Draft) isArgument(o *statefile.Object, name string) bool {
	if d.Secrets.Schema == nil {
		return false
	}
	schema := d.Secrets.Schema(o)
	if schema == nil || schema.Block == nil {
		return false
	}
	if attribute := schema.Block.Attributes[name]; attribute != nil {
		return !attribute.Computed
	}
	return schema.Block.NestedBlocks[name] != nil
}
