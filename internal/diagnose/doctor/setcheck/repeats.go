package setcheck

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/digest"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
)

// position finds a record among the summaries.
type position struct{ state, object int32 }

// repeat is a record of an object that an earlier state has too.
type repeat struct {
	first, again position
	// isProbable is false if they may as well be namesakes on two servers.
	isProbable bool
}

// findRepeats leaves out those within one state, which its own examination reports, and those between copies of one state.
func findRepeats(states []*summary) (repeats []repeat) {
	for positions := range sharingKeys(states) {
		namesakes := make([]identity.Namesake, len(positions))
		for i, p := range positions {
			namesakes[i] = identity.Namesake{State: int(p.state), Scope: states[p.state].objects.Scope(int(p.object))}
		}
		for _, r := range identity.Repeats(namesakes) {
			first := positions[r.First]
			again := positions[r.Again]
			lineage := states[first.state].lineage
			areCopies := lineage != "" && lineage == states[again.state].lineage
			if first.state != again.state && !areCopies {
				repeats = append(repeats, repeat{first, again, r.Likeness >= identity.Probable})
			}
		}
	}
	slices.SortFunc(repeats, func(a, b repeat) int { return a.again.compare(b.again) })
	return repeats
}

func (p position) compare(other position) int {
	return cmp.Or(cmp.Compare(p.state, other.state), cmp.Compare(p.object, other.object))
}

// sharingKeys yields each set of two or more records with one key. It sorts, since a map would take several times the memory.
func sharingKeys(states []*summary) iter.Seq[[]position] {
	type keyed struct {
		key digest.Sum
		position
	}
	count := 0
	for _, s := range states {
		count += len(s.objects.Keys)
	}
	all := make([]keyed, 0, count)
	for i, s := range states {
		for j, key := range s.objects.Keys {
			if key != 0 {
				all = append(all, keyed{key, position{int32(i), int32(j)}})
			}
		}
	}
	slices.SortFunc(all, func(a, b keyed) int { return cmp.Or(cmp.Compare(a.key, b.key), a.compare(b.position)) })
	return func(yield func([]position) bool) {
		var positions []position
		for i, record := range all {
			positions = append(positions, record.position)
			if i+1 < len(all) && all[i+1].key == record.key {
				continue
			}
			if len(positions) > 1 && !yield(positions) {
				return
			}
			positions = positions[:0]
		}
	}
}
