package identity

import (
	"encoding/binary"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/digest"
)

// Namesake is one of several records with the same Key.
type Namesake struct {
	// State numbers the state that holds it.
	State int
	Scope Scope
}

// Repeat says that a record stands for the same object as an earlier one. Both are positions among their namesakes.
type Repeat struct {
	First, Again int
	// Likeness is Possible for a name in two states that may well be on two servers, or in two accounts.
	Likeness Likeness
}

// Repeats is Compare for many records at once, which must be in the order of their states. It pairs each with the
// first that it repeats. The time is in proportion to the records, times the different sets of qualifiers that they have.
func Repeats(namesakes []Namesake) []Repeat {
	byShape := map[digest.Shape][]int{}
	for i, n := range namesakes {
		shape := n.Scope.fields.Shape()
		byShape[shape] = append(byShape[shape], i)
	}
	best := make([]Repeat, len(namesakes))
	for shape, earlier := range byShape {
		for otherShape, later := range byShape {
			for _, r := range evidenceOf(shape, otherShape).match(namesakes, earlier, later) {
				known := best[r.Again]
				isFirst := r.Likeness == known.Likeness && r.First < known.First
				if r.Likeness > known.Likeness || isFirst {
					best[r.Again] = r
				}
			}
		}
	}
	return slices.DeleteFunc(best, func(r Repeat) bool { return r.Likeness == Distinct })
}

// evidence is what two records can be compared by: that which both have, since an older provider stores less.
type evidence struct {
	names []string
	// likeness is that of two records in different states that agree.
	likeness Likeness
	// anyProvider means that the names say where the object is. An alias then does not matter, as it means nothing outside its own state.
	anyProvider bool
}

func evidenceOf(a, b digest.Shape) evidence {
	others := b.Names()
	shared := slices.DeleteFunc(a.Names(), func(name string) bool { return name == providerField || !slices.Contains(others, name) })
	for _, name := range slices.Concat(globalNames, []string{uidQualifier}) {
		if slices.Contains(shared, name) {
			return evidence{names: []string{name}, likeness: Certain, anyProvider: true}
		}
	}
	showsAccount := slices.Contains(shared, accountField) || slices.Contains(shared, "account_id")
	switch {
	case slices.Contains(shared, globalIDField):
		return evidence{names: shared, likeness: Certain, anyProvider: true}
	case slices.Contains(shared, serverField), slices.Contains(shared, constantField) && !showsAccount:
		return evidence{names: shared, likeness: Possible}
	}
	return evidence{names: shared, likeness: Probable, anyProvider: slices.Contains(shared, accountField)}
}

// match finds, for each of the later records, the first of the earlier ones that agrees with it.
func (e evidence) match(namesakes []Namesake, earlier, later []int) (repeats []Repeat) {
	type place struct {
		values   string
		provider digest.Sum
	}
	placeOf := func(i int) place {
		fields := namesakes[i].Scope.fields
		var values []byte
		for _, name := range e.names {
			values = binary.LittleEndian.AppendUint64(values, uint64(fields.Get(name)))
		}
		return place{string(values), fields.Get(providerField)}
	}
	first := map[place]int{}
	for _, i := range slices.Backward(earlier) {
		p := placeOf(i)
		first[p] = i
		first[place{values: p.values}] = i
	}
	for _, again := range later {
		p := placeOf(again)
		i, found := first[place{values: p.values}]
		if !e.anyProvider || namesakes[i].State == namesakes[again].State {
			i, found = first[p]
		}
		if !found || i >= again {
			continue
		}
		likeness := e.likeness
		if namesakes[i].State == namesakes[again].State {
			likeness = max(likeness, Probable) // One provider configuration has one server.
		}
		repeats = append(repeats, Repeat{First: i, Again: again, Likeness: likeness})
	}
	return repeats
}
