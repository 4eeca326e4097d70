package diff

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// decide gives each strand its record and address, and then settles those that want the same address.
func (m *merger) decide() {
	added := map[statefile.Ref]bool{}
	for _, s := range m.strands {
		if s.base == nil && (s.ours == nil || s.theirs == nil) {
			added[s.survivor().Ref()] = true
		}
	}
	for _, s := range slices.Clone(m.strands) {
		if s.ours != nil && s.theirs != nil {
			m.decideTwo(s)
		} else {
			m.decideOne(s, added)
		}
	}
	claims := make(map[statefile.Ref]*strand, len(m.strands))
	for _, s := range m.strands {
		if s.record == nil {
			continue
		}
		ours := claims[s.ref]
		theirs := s
		claims[s.ref] = s
		if ours == nil {
			continue
		}
		if ours.ours == nil || ours.ours.Ref() != s.ref {
			ours, theirs = theirs, ours
		}
		if m.settle(Conflict{Kind: ConflictObjects, Ours: ours.ours, Theirs: theirs.theirs}) == Theirs {
			ours.record = nil
		} else {
			theirs.record = nil
		}
	}
	for _, s := range m.strands {
		if s.record == nil && s.survivor().Addr().Mode == statefile.Managed {
			m.result.Dropped = append(m.result.Dropped, s.survivor())
		}
	}
}

// decideOne is for an object that only one side has. Added holds the addresses of one-sided additions.
func (m *merger) decideOne(s *strand, added map[statefile.Ref]bool) {
	o := s.survivor()
	holder := Ours
	if s.ours == nil {
		holder = Theirs
	}
	switch {
	case s.base == nil:
	case o.Addr().Mode == statefile.Data, o.Ref() == s.base.Ref() && !m.differ(s.base, o):
		return
	case added[o.Ref()]: // The other side replaced it, so this is a choice between two objects.
	case m.settle(Conflict{Kind: ConflictRemoved, Ours: s.ours, Theirs: s.theirs}) != holder:
		return
	}
	s.record = o
	s.ref = o.Ref()
}

// decideTwo merges the address and the record separately, so a move on one side fits a change on the other.
func (m *merger) decideTwo(s *strand) {
	var place, record *statefile.Object
	switch {
	case s.ours.Ref() == s.theirs.Ref(), s.base != nil && s.base.Ref() == s.theirs.Ref():
		place = s.ours
	case s.base != nil && s.base.Ref() == s.ours.Ref():
		place = s.theirs
	}
	switch {
	case !m.differ(s.ours, s.theirs), s.base != nil && !m.differ(s.base, s.theirs):
		record = s.ours
	case s.base != nil && !m.differ(s.base, s.ours):
		record = s.theirs
	case s.ours.Addr().Mode == statefile.Data: // The next plan reads it again.
		record = s.ours
	}
	if place == nil || record == nil {
		kind := ConflictValues
		if place == nil {
			kind = ConflictAddresses
		} else if !surelyOne(s.ours, s.theirs) {
			kind = ConflictObjects
		}
		winner := s.ours
		loser := s.theirs
		switch m.settle(Conflict{Kind: kind, Ours: s.ours, Theirs: s.theirs}) {
		case "":
			return
		case Theirs:
			winner, loser = loser, winner
		case Both:
			m.strands = append(m.strands, &strand{theirs: s.theirs, record: s.theirs, ref: s.theirs.Ref()})
			s.base = nil
			s.theirs = nil
			record = s.ours
		}
		if kind == ConflictObjects {
			m.result.Dropped = append(m.result.Dropped, loser)
		}
		if place == nil {
			place = winner
		}
		if record == nil {
			record = winner
		}
	}
	s.record = record
	s.ref = place.Ref()
}

// differ leaves out dependencies, which change whenever another object moves.
func (m *merger) differ(a, b *statefile.Object) bool {
	if m.plainlySame(a, b) {
		return false
	}
	attributes, fields := m.objects(a, b)
	return len(attributes) > 0 || slices.ContainsFunc(fields, func(field ValueChange) bool { return field.Path.String() != "dependencies" })
}
