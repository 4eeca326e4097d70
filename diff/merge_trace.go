package diff

import (
	"cmp"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// strand is one real object's records in the three states. Any may be nil.
type strand struct {
	base, ours, theirs *statefile.Object

	// What the merge makes of it: record, stored at ref. A nil record leaves it out.
	record *statefile.Object
	ref    statefile.Ref
}

// survivor is a record from either side.
func (s *strand) survivor() *statefile.Object { return cmp.Or(s.ours, s.theirs) }

// trace follows each object that the sides disagree about through the three states.
func (m *merger) trace() {
	ours, theirs := m.differing(m.ours.Objects(), m.theirs.Objects())
	m.shared = make([]*statefile.Object, 0, len(m.ours.Objects())-len(ours))
	rest := ours
	for _, o := range m.ours.Objects() {
		if len(rest) > 0 && rest[0] == o {
			rest = rest[1:]
		} else {
			m.shared = append(m.shared, o)
		}
	}
	base, _ := m.differing(m.base.Objects(), m.shared)
	inOurs, newInOurs := match(base, m.base, ours, m.ours)
	inTheirs, newInTheirs := match(base, m.base, theirs, m.theirs)
	for _, o := range base {
		if s := (&strand{base: o, ours: inOurs[o], theirs: inTheirs[o]}); s.survivor() != nil {
			m.strands = append(m.strands, s)
		}
	}
	twins, onlyTheirs := match(newInOurs, m.ours, newInTheirs, m.theirs)
	for _, o := range newInOurs {
		m.strands = append(m.strands, &strand{ours: o, theirs: twins[o]})
	}
	for _, o := range onlyTheirs {
		m.strands = append(m.strands, &strand{theirs: o})
	}
	slices.SortStableFunc(m.strands, func(a, b *strand) int { return a.survivor().Ref().Compare(b.survivor().Ref()) })
}

// match maps objects of one state to their records in another, and returns the other's remaining ones.
// It is stricter than Compare: an object that replaced another is not a change to it.
func match(before []*statefile.Object, from *statefile.State, after []*statefile.Object, to *statefile.State) (map[*statefile.Object]*statefile.Object, []*statefile.Object) {
	successors := make(map[*statefile.Object]*statefile.Object, len(before))
	taken := make(map[*statefile.Object]bool, len(after))
	managed := func(list []*statefile.Object) []*statefile.Object {
		return slices.DeleteFunc(slices.Clone(list), func(o *statefile.Object) bool { return o.Addr().Mode == statefile.Data })
	}
	for _, change := range pair(managed(before), managed(after), jsonspan.StyleOf(from.Text()) != jsonspan.StyleOf(to.Text())) {
		a := change.Before
		b := change.After
		if a != nil && b != nil && mayBeOne(a, b) {
			successors[a] = b
			taken[b] = true
		}
	}
	// What is left can still match in place. A data source has no identity but its address.
	left := map[statefile.Ref]*statefile.Object{}
	for _, o := range before {
		if successors[o] == nil {
			left[o.Ref()] = o
		}
	}
	var unmatched []*statefile.Object
	for _, b := range after {
		switch a := left[b.Ref()]; {
		case taken[b]:
		case a != nil && (b.Addr().Mode == statefile.Data || mayBeOne(a, b)):
			successors[a] = b
		default:
			unmatched = append(unmatched, b)
		}
	}
	return successors, unmatched
}

// mayBeOne reports whether two records can be taken for one real object's.
func mayBeOne(a, b *statefile.Object) bool {
	if surelyOne(a, b) {
		return true
	}
	inPlace := a.Ref() == b.Ref() && identity.ID(a) == identity.ID(b)
	if inPlace && !identity.NamedApart(a, b) {
		return true
	}
	return identity.ID(a) != "" && sameAttributes(a, b)
}

func surelyOne(a, b *statefile.Object) bool {
	// Another region or account can use the same ID.
	if a.Provider() != b.Provider() && identity.Provider(a) != identity.Provider(b) {
		return identity.Compare(a, b) == identity.Certain
	}
	if string(a.Attributes()) == string(b.Attributes()) { // The usual case, and far cheaper than the rest.
		return true
	}
	// An apply on one side may have changed any qualifier.
	if identity.ID(a) != "" && identity.Compare(a, b) != identity.Distinct {
		return true
	}
	return sameAttributes(a, b)
}

func sameAttributes(a, b *statefile.Object) bool {
	return jsonspan.Equal(jsonspan.Value(a.Attributes()), jsonspan.Value(b.Attributes()))
}
