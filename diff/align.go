package diff

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// AlignedChange is a differing value, where list elements are paired by content and not by position.
// Path leads to it in the second value, and PathBefore in the first. Where it is absent, the last step is the other's.
type AlignedChange struct {
	ValueChange
	PathBefore statefile.Path
}

// AlignedAttributes is Attributes for people to read: an element put into a list, or taken out, is one change.
func (c ObjectChange) AlignedAttributes() []AlignedChange {
	if len(c.Attributes) == 0 {
		return nil
	}
	v := comparison{mixed: c.mixed}.attributeValues(c.Before, c.After)
	v.align = true
	return v.compare(nil, place{}, jsonspan.Value(c.Before.Attributes()), jsonspan.Value(c.After.Attributes()))
}

// AlignedValues is Values with lists aligned.
func AlignedValues(before, after json.RawMessage) ([]AlignedChange, error) {
	return values{align: true}.compareDocuments(before, after)
}

// pairing is the positions of one element in two lists.
type pairing struct{ before, after int }

// absent is the position of an element that a list lacks.
const absent = -1

// byPosition pairs equal positions. It first sets aside the elements that both ends share, so that one insertion is one change.
func (v values) byPosition(a, b []jsonspan.Value) (pairings []pairing) {
	start := 0
	for len(a) != len(b) && start < min(len(a), len(b)) && v.equal(a[start], b[start]) {
		start++
	}
	for len(a) != len(b) && start < min(len(a), len(b)) && v.equal(a[len(a)-1], b[len(b)-1]) {
		a = a[:len(a)-1]
		b = b[:len(b)-1]
	}
	for i := start; i < max(len(a), len(b)); i++ {
		switch {
		case i >= len(a):
			pairings = append(pairings, pairing{absent, i})
		case i >= len(b):
			pairings = append(pairings, pairing{i, absent})
		default:
			pairings = append(pairings, pairing{i, i})
		}
	}
	return pairings
}

// byContent pairs the elements that the lists share in order, and then those that lie between them.
func (v values) byContent(a, b []jsonspan.Value) (pairings []pairing) {
	var next pairing
	for _, shared := range sharedInOrder(v.fingerprints(a), v.fingerprints(b)) {
		pairings = pairStretch(pairings, a[:shared.before], b[:shared.after], next)
		pairings = append(pairings, shared)
		next = pairing{shared.before + 1, shared.after + 1}
	}
	return pairStretch(pairings, a, b, next)
}

func (v values) fingerprints(list []jsonspan.Value) []uint64 {
	prints := make([]uint64, len(list))
	for i, element := range list {
		prints[i] = v.fingerprint(element)
	}
	return prints
}

// sharedInOrder finds a long common subsequence. The library gives up after about 100 edits, which bounds its cost.
// So it is not shown what only one list has, and any number of new, changed or removed elements costs it none.
func sharedInOrder(a, b []uint64) (shared []pairing) {
	symbols := map[uint64]rune{}
	for i, fingerprint := range a {
		symbols[fingerprint] = rune(i)
	}
	second, placesInB := spell(b, symbols)
	inBoth := map[uint64]rune{}
	for i, place := range placesInB {
		inBoth[b[place]] = second[i]
	}
	first, placesInA := spell(a, inBoth)

	i := 0
	j := 0
	end := lcs.Diff{Start: len(first)}
	for _, edit := range append(lcs.DiffRunes(first, second), end) {
		for ; i < edit.Start; i++ {
			shared = append(shared, pairing{placesInA[i], placesInB[j]})
			j++
		}
		i = edit.End
		j = edit.ReplEnd
	}
	return shared
}

// spell returns the symbols of the fingerprints that have one, and where those are in the list.
func spell(fingerprints []uint64, symbols map[uint64]rune) (spelled []rune, places []int) {
	for i, fingerprint := range fingerprints {
		if symbol, ok := symbols[fingerprint]; ok {
			spelled = append(spelled, symbol)
			places = append(places, i)
		}
	}
	return spelled, places
}

// pairStretch pairs the rest of two lists in turn, from next on. It passes over elements of the longer one
// where a later one is more like the other's.
func pairStretch(pairings []pairing, a, b []jsonspan.Value, next pairing) []pairing {
	i := next.before
	j := next.after
	for i < len(a) || j < len(b) {
		surplus := (len(a) - i) - (len(b) - j)
		switch {
		case j == len(b), surplus > 0 && laterIsMoreLike(b[j], a[i:i+surplus+1]):
			pairings = append(pairings, pairing{i, absent})
			i++
		case i == len(a), surplus < 0 && laterIsMoreLike(a[i], b[j:j-surplus+1]):
			pairings = append(pairings, pairing{absent, j})
			j++
		default:
			pairings = append(pairings, pairing{i, j})
			i++
			j++
		}
	}
	return pairings
}

// laterIsMoreLike reports whether one of the next few candidates shares more members with element than the first does.
func laterIsMoreLike(element jsonspan.Value, candidates []jsonspan.Value) bool {
	const lookAhead = 8
	members := maps.Collect(element.Members())
	likeness := func(candidate jsonspan.Value) (shared int) {
		for name, value := range candidate.Members() {
			if jsonspan.Equal(value, members[name]) {
				shared++
			}
		}
		return shared
	}
	first := likeness(candidates[0])
	return slices.ContainsFunc(candidates[1:min(len(candidates), lookAhead)], func(later jsonspan.Value) bool { return likeness(later) > first })
}
