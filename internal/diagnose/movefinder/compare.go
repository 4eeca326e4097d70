package movefinder

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// place is one position in a stored and a planned object.
type place struct {
	path                                  statefile.Path
	old, new, unknown, oldMarks, newMarks any
}

func top(old, planned *object) place {
	return place{nil, old.values, planned.values, planned.unknown, old.sensitive, planned.sensitive}
}

func (p place) into(oldStep, step statefile.Key) place {
	return place{
		append(slices.Clip(p.path), step),
		attr.Child(p.old, oldStep), attr.Child(p.new, step), attr.Child(p.unknown, step), attr.Child(p.oldMarks, oldStep), attr.Child(p.newMarks, step),
	}
}

// A gap is a place where the two objects do not plainly agree.
type gap struct {
	place
	ignored, pending bool
}

// conflicts reports a difference that is known and was not excused.
func (g gap) conflicts() bool { return !g.ignored && !g.pending }

type comparer struct {
	resourceType string
	ignores      ignores
}

func (all ignores) gaps(old, planned *object) []gap {
	c := comparer{old.addr.Type, all}
	gaps := c.gaps(top(old, planned))
	if old.provider != planned.provider && old.provider != "" && planned.provider != "" {
		gaps = append(gaps, c.gap(place{path: statefile.Path{statefile.StringKey(providerPath)}, old: old.provider, new: planned.provider})...)
	}
	return gaps
}

func (c comparer) gap(p place) []gap {
	return []gap{{p, c.ignores.cover(c.resourceType, p.path), p.unknown == true}}
}

func (c comparer) gaps(p place) (gaps []gap) {
	inner := attr.Steps(p.old, p.new, p.unknown)
	switch {
	case p.unknown == true:
		return c.gap(p)
	case p.old == nil && attr.Blank(p.new), p.new == nil && attr.Blank(p.old):
		return nil
	case len(inner) == 0 && reflect.DeepEqual(p.old, p.new):
		return nil
	case len(inner) == 0, p.old != nil && p.new != nil && reflect.TypeOf(p.old) != reflect.TypeOf(p.new):
		return c.gap(p)
	}
	for _, step := range inner {
		gaps = append(gaps, c.gaps(p.into(step, step))...)
	}
	if slices.ContainsFunc(gaps, gap.conflicts) {
		if unordered, ok := c.asSet(p); ok {
			gaps = unordered
		}
	}
	if len(p.path) > 0 && len(gaps) > 0 && p.secret() {
		// The keys of a sensitive value are secret too.
		whole := gap{place: p, ignored: true}
		for _, g := range gaps {
			whole.ignored = whole.ignored && g.ignored
		}
		whole.pending = !whole.ignored && !slices.ContainsFunc(gaps, gap.conflicts)
		whole.newMarks = true
		return []gap{whole}
	}
	return gaps
}

func (p place) secret() bool {
	name, _ := attr.Child(p.new, statefile.StringKey("name")).(string)
	isSecretPair := attr.Child(p.new, statefile.StringKey("value")) != nil && secret.Name(name)
	return p.oldMarks == true || p.newMarks == true || isSecretPair
}

// asSet pairs the elements of two lists in any order. A plan writes a set as a list,
// whose order changes with the values that are unknown or left out.
func (c comparer) asSet(p place) (gaps []gap, ok bool) {
	old, _ := p.old.([]any)
	planned, _ := p.new.([]any)
	if len(old) != len(planned) || len(old) < 2 {
		return nil, false
	}
	if _, blocks := old[0].(map[string]any); !blocks && !attr.AnyMarked(p.unknown) {
		return nil, false
	}
	free := attr.Steps(old)
	for _, whollyUnknown := range []bool{false, true} { // Those fit anything, so they choose last.
		for _, step := range attr.Steps(planned) {
			if (attr.Child(p.unknown, step) == true) != whollyUnknown {
				continue
			}
			var found []gap
			at := slices.IndexFunc(free, func(oldStep statefile.Key) bool {
				found = c.gaps(p.into(oldStep, step))
				return !slices.ContainsFunc(found, gap.conflicts)
			})
			if at < 0 {
				return nil, false
			}
			gaps = append(gaps, found...)
			free = slices.Delete(free, at, at+1)
		}
	}
	return gaps, true
}

// facts returns an object's values that are not blank, each with its path less positions:
// a destroy can fit a create only if it has all of the create's. Evidence counts the known
// values that its block sets, since a provider's defaults are the same for every object.
func (all ignores) facts(o *object) (facts []string, evidence int) {
	var walk func(path statefile.Path, value any)
	walk = func(path statefile.Path, value any) {
		switch value.(type) {
		case nil:
		case map[string]any, []any:
			for _, step := range attr.Steps(value) {
				walk(append(path, step), attr.Child(value, step))
			}
		default:
			if len(path) == 0 || all.cover(o.addr.Type, path) {
				return
			}
			if !attr.Blank(value) {
				facts = append(facts, fmt.Sprint(namesOf(path), "=", value))
			}
			if name, _ := path[0].Text(); value != "" && (o.arguments == nil || o.arguments[name]) {
				evidence++
			}
		}
	}
	walk(nil, o.values)
	slices.Sort(facts)
	return slices.Compact(facts), evidence
}
