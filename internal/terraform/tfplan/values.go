package tfplan

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Value is one value that a change sets, beside what another plan has there for the same object.
// From and To may be secrets.
type Value struct {
	Path     string
	From, To any
	// Unknown means that this plan leaves some of it to the apply.
	Unknown bool
	// Agreed means that the other plan sets the same value, or one that is not known yet.
	Agreed bool
	// BecameKnown means that the other plan leaves open some of what this one decides.
	BecameKnown bool
	// OtherStart means that the other plan starts from another value than From.
	OtherStart bool
}

// Comparison sets two plans side by side.
type Comparison struct {
	// The results of plantimestamp(), which differ without meaning anything.
	time, otherTime string
}

// Values lists what change sets. A create sets even the values that it leaves null.
func (c Comparison) Values(change, other Change) []Value {
	if change.Values == nil || other.Values == nil {
		return nil
	}
	w := valueWalk{Comparison: c, everything: change.Kind == KindCreate, isOutput: change.Kind == KindOutputOnly}
	w.visit(top(change.Values), top(other.Values), nil)
	return w.found
}

type valueWalk struct {
	Comparison
	everything bool
	isOutput   bool
	found      []Value
}

func (w *valueWalk) visit(now, other position, path statefile.Path) {
	if !w.everything && !now.changes() {
		return
	}
	// A resource's attributes have names that are no secret, even when all of it is marked.
	isResource := len(path) == 0 && !w.isOutput
	mayNameParts := isResource || !now.secret()
	if now.unknown != true && mayNameParts && w.descends(now, other) {
		for _, s := range attr.Steps(now.before, now.after, now.unknown, other.after) {
			inner := other.into(s)
			if other.unknown == true {
				inner.unknown = true
			}
			w.visit(now.into(s), inner, attr.Below(path, s))
		}
		return
	}
	// A value becomes unknown only through another change, which is judged by itself.
	becameUnknown := now.unknown == true && (w.everything || other.changes())
	staysTheSame := now.unknown != true && w.fits(now, other)
	w.found = append(w.found, Value{
		Path:        path.String(),
		From:        now.before,
		To:          now.after,
		Unknown:     now.hasUnknown(),
		Agreed:      becameUnknown || staysTheSame,
		BecameKnown: other.hasUnknown() && !now.hasUnknown(),
		OtherStart:  !w.fits(position{after: now.before}, position{after: other.before}),
	})
}

// descends reports whether two planned values can be compared part by part.
func (w *valueWalk) descends(now, other position) bool {
	switch after := now.after.(type) {
	case map[string]any:
		_, alike := other.after.(map[string]any)
		return alike || other.unknown == true
	case []any:
		// A set is sorted by its elements, so an unknown value can change its order.
		list, alike := other.after.([]any)
		return alike && len(list) == len(after) && !other.hasUnknown() && !now.hasUnknown()
	}
	return false
}

// fits reports whether two planned values can turn out the same.
func (c Comparison) fits(a, b position) bool {
	if a.unknown == true || b.unknown == true {
		return true
	}
	if attr.Blank(a.after) && attr.Blank(b.after) {
		// Providers turn null into the type's zero, and back.
		return a.after == nil || b.after == nil || reflect.DeepEqual(a.after, b.after)
	}
	if reflect.TypeOf(a.after) != reflect.TypeOf(b.after) {
		return false
	}
	switch value := a.after.(type) {
	case string:
		return c.sameText(value, b.after.(string))
	case []any:
		if len(value) != len(b.after.([]any)) {
			return false
		}
		if c.fitInOrder(a, b) {
			return true
		}
		orderIsOpen := a.hasUnknown() || b.hasUnknown()
		return orderIsOpen && c.fitInAnyOrder(a, b)
	case map[string]any:
		return c.fitInOrder(a, b)
	}
	return a.after == b.after
}

func (c Comparison) fitInOrder(a, b position) bool {
	for _, s := range attr.Steps(a.after, b.after) {
		if !c.fits(a.into(s), b.into(s)) {
			return false
		}
	}
	return true
}

// fitInAnyOrder pairs the elements of two lists of one length, the wholly known ones first.
func (c Comparison) fitInAnyOrder(a, b position) bool {
	var known, unknown []position
	for _, s := range attr.Steps(b.after) {
		element := b.into(s)
		if element.hasUnknown() {
			unknown = append(unknown, element)
		} else {
			known = append(known, element)
		}
	}
	free := slices.Concat(known, unknown)
	for _, s := range attr.Steps(a.after) {
		i := slices.IndexFunc(free, func(element position) bool { return c.fits(a.into(s), element) })
		if i < 0 {
			return false
		}
		free = slices.Delete(free, i, i+1)
	}
	return true
}

// sameText looks past the time of each plan, and past the layout of a JSON document, which providers normalise.
func (c Comparison) sameText(a, b string) bool {
	if a == b {
		return true
	}
	if c.time != "" && strings.ReplaceAll(a, c.time, c.otherTime) == b {
		return true
	}
	x, isDocument := decodeDocument(a)
	if !isDocument {
		return false
	}
	y, _ := decodeDocument(b)
	return reflect.DeepEqual(x, y)
}

func decodeDocument(text string) (document attr.Object, ok bool) {
	if !strings.HasPrefix(text, "{") {
		return nil, false
	}
	document, ok = attr.Decoded([]byte(text)).(attr.Object)
	return document, ok
}

// Likeness sets a planned create beside the object that another change starts from. It gives, for each value in which
// they agree and each in which they differ, the name of its attribute. One that is unknown, or empty in both, is in neither list.
func Likeness(create, existing Change) (same, different []string) {
	var visit func(attribute string, planned, stored position)
	visit = func(attribute string, planned, stored position) {
		_, isList := planned.after.([]any)
		_, isMap := planned.after.(map[string]any)
		fits := Comparison{}.fits(planned, stored)
		bothEmpty := fits && attr.Blank(planned.after)
		if planned.unknown == true || bothEmpty {
			return
		}
		switch {
		case isMap, isList && !fits:
			for _, s := range attr.Steps(planned.after, stored.after) {
				visit(cmp.Or(attribute, attr.Name(s)), planned.into(s), stored.into(s))
			}
		case fits:
			same = append(same, attribute)
		default:
			different = append(different, attribute)
		}
	}
	visit("", top(create.Values), position{after: existing.Values.Before})
	return same, different
}

// Against returns the Comparison of p's changes with other's.
func (p *Plan) Against(other *Plan) Comparison {
	if p.JSON == nil || other.JSON == nil {
		return Comparison{}
	}
	return Comparison{time: p.JSON.Timestamp, otherTime: other.JSON.Timestamp}
}
