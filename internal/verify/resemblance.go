package verify

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
)

type likeness int

const (
	distinct likeness = iota
	similar           // it may be the same block, edited as well as renamed
	equal
)

// resemblance is how well a block that is to be created describes an object that exists.
type resemblance struct {
	likeness    likeness
	differences int
}

func (j *judge) resemblance(create, existing tfrun.Change) resemblance {
	same, different := tfrun.Likeness(create, existing)
	r := resemblance{differences: len(different)}
	if slices.Contains(different, "name") {
		return r
	}
	sameName := slices.Contains(same, "name")
	// Defaults agree between any two objects, so only what the block sets is evidence.
	if block := j.verdict.Plan.Block(refOf(create).Addr); block != nil {
		unset := func(name string) bool { return block.Expressions[name] == nil }
		same = slices.DeleteFunc(same, unset)
		different = slices.DeleteFunc(different, unset)
	}
	mostlySame := len(same) > 0 && len(same) >= len(different)
	switch {
	case r.differences == 0 && len(same) > 0:
		r.likeness = equal
	case r.differences == 0, sameName, mostlySame:
		r.likeness = similar
	}
	return r
}

// mostPairs bounds the search among creates, which is quadratic. Past it, nothing more is taken as shown.
const mostPairs = 1_000_000

func (j *judge) affordsPairs(count int) bool {
	j.pairs += count
	return count == 0 || j.pairs <= mostPairs
}

// fitsBlockBest reports whether an object that the plan before destroyed is plainly that of the block which it created
// at address: the two are alike, and no other block or object is as close to either.
func (j *judge) fitsBlockBest(destroyed tfrun.Change, address string) bool {
	create := j.before.unstored[address]
	if create.Kind != tfrun.KindCreate || create.Values == nil || destroyed.Values == nil || destroyed.Deposed != "" {
		return false
	}
	from, to := refOf(destroyed).Addr, refOf(create).Addr
	creates, destroys := j.before.creates[to.Type], j.before.destroys[to.Type]
	own := j.resemblance(create, destroyed)
	if own.likeness == distinct || !j.affordsPairs(len(creates)+len(destroys)) {
		return false
	}
	// Instances of one block may be all alike. Then the key decides.
	keepsKey := from.Key == to.Key
	for _, other := range creates {
		sibling := keepsKey && refOf(other).Addr.Resource() == to.Resource()
		if other.Address != address && rivals(j.resemblance(other, destroyed), own, sibling) {
			return false
		}
	}
	for _, other := range destroys {
		sibling := keepsKey && refOf(other).Addr.Resource() == from.Resource()
		if other.Address != destroyed.Address && rivals(j.resemblance(create, other), own, sibling) {
			return false
		}
	}
	return true
}

func rivals(other, own resemblance, mayTie bool) bool {
	if mayTie {
		return other.differences < own.differences
	}
	return other.differences <= own.differences
}
