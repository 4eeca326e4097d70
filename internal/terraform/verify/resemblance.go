package verify

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

// likeness says whether a block that is to be created could be that of an object which exists.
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
	// otherName means that the block names another object, whatever else agrees.
	otherName bool
}

func (j *judge) resemblance(create, existing tfplan.Change) resemblance {
	same, different := tfplan.Likeness(create, existing)
	r := resemblance{differences: len(different)}
	plannedName := kubernetesName(create.Values.After)
	storedName := kubernetesName(existing.Values.Before)
	otherKubernetesName := plannedName != "" && plannedName != storedName
	if otherKubernetesName || slices.ContainsFunc(different, namesObject(existing)) {
		r.otherName = true
		return r
	}
	sameName := plannedName != "" || slices.Contains(same, "name")

	// Defaults agree between any two objects, so only what the block sets is evidence.
	block := j.verdict.Plan.Block(create.Addr)
	if block != nil {
		unset := func(name string) bool { return block.Expressions[name] == nil }
		same = slices.DeleteFunc(same, unset)
		different = slices.DeleteFunc(different, unset)
	}
	samePlace := slices.ContainsFunc(same, locatesObject(existing))
	mostlySame := len(same) > 0 && len(same) >= len(different)
	switch {
	case r.differences == 0 && len(same) > 0:
		r.likeness = equal
	case r.differences == 0, sameName, samePlace, mostlySame:
		r.likeness = similar
	}
	return r
}

// namesObject recognises the attributes that say which object a change starts from, as a bucket's name does.
func namesObject(c tfplan.Change) func(attribute string) bool {
	id := storedID(c)
	return func(attribute string) bool {
		text := storedText(c, attribute)
		isID := text != "" && text == id
		return attribute == "name" || isID
	}
}

// locatesObject recognises the attributes in which two objects can hardly agree: the ID, its last part, and a path.
func locatesObject(c tfplan.Change) func(attribute string) bool {
	id := storedID(c)
	lastPart := id[strings.LastIndexAny(id, "/:")+1:]
	return func(attribute string) bool {
		text := storedText(c, attribute)
		if text == "" {
			return false
		}
		return text == id || text == lastPart || attribute == "filename" || attribute == "path"
	}
}

// kubernetesName is metadata.name, or "".
func kubernetesName(values any) string {
	object, _ := values.(map[string]any)
	blocks, _ := object["metadata"].([]any)
	if len(blocks) != 1 {
		return ""
	}
	metadata, _ := blocks[0].(map[string]any)
	text, _ := metadata["name"].(string)
	return text
}

// mostPairs bounds the comparisons of objects with creates, whose number is quadratic. Past it, callers assume the worst.
const mostPairs = 1_000_000

// withinPairLimit counts more comparisons, and reports whether they are still within mostPairs.
func (j *judge) withinPairLimit(count int) bool {
	j.pairs += count
	return count == 0 || j.pairs <= mostPairs
}

// fitsBlockBest reports whether an object that the plan before destroyed plainly belongs to the block that it created
// at address. It does if the two are alike, and no other block or object is as close to either.
func (j *judge) fitsBlockBest(destroyed tfplan.Change, address string) bool {
	create := j.before.unstored[address]
	if create.Kind != tfplan.KindCreate || create.Values == nil || destroyed.Values == nil || destroyed.Deposed != "" {
		return false
	}
	return j.resemblance(create, destroyed).likeness != distinct && !j.hasRival(destroyed, create)
}

// hasRival reports that another block is as close to the object as create's is, or another object to that block.
func (j *judge) hasRival(destroyed, create tfplan.Change) bool {
	from := destroyed.StoredAddr
	to := create.StoredAddr
	creates := j.before.creates[to.Type]
	destroys := j.before.destroys[to.Type]
	if create.Values == nil || destroyed.Values == nil || !j.withinPairLimit(len(creates)+len(destroys)) {
		return true
	}
	own := j.resemblance(create, destroyed)
	// What the write has paired perfectly elsewhere does not compete with this pair, if this pair has differences.
	isTaken := func(other tfplan.Change) bool { return own.differences > 0 && j.isSettled(other) }
	// Instances of one block may be all alike. Then the key decides.
	keepsKey := from.Key == to.Key
	for _, other := range creates {
		sibling := keepsKey && other.StoredAddr.Resource() == to.Resource()
		if other.Address != create.Address && !isTaken(other) && isAsGood(j.resemblance(other, destroyed), own, sibling) {
			return true
		}
	}
	for _, other := range destroys {
		sibling := keepsKey && other.StoredAddr.Resource() == from.Resource()
		if other.Address != destroyed.Address && !isTaken(other) && isAsGood(j.resemblance(create, other), own, sibling) {
			return true
		}
	}
	return false
}

// isSettled reports a change of the plan before that is at either end of one of the write's moves, where the moved object needs no change.
func (j *judge) isSettled(was tfplan.Change) bool {
	if j.settled != nil {
		return j.settled[was.Address]
	}
	changed := map[string]bool{}
	for _, f := range j.verdict.Findings {
		changed[f.Address] = changed[f.Address] || touchesObjects(f.Kind)
	}
	j.settled = map[string]bool{}
	for from, to := range j.moves() {
		if !changed[to] {
			j.settled[from.Addr.String()] = true
			j.settled[to] = true
		}
	}
	return j.settled[was.Address]
}

// isAsGood reports whether another pairing is as good as our own. Where a tie is allowed, it has to be better.
func isAsGood(other, own resemblance, mayTie bool) bool {
	if mayTie {
		return other.differences < own.differences
	}
	return other.differences <= own.differences
}
