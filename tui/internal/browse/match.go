package browse

import (
	"strings"

	"github.com/tfsurgeon/tfsurgeon/tui/internal/match"
)

// named is a node with its name in lower case.
type named struct {
	name    string
	node    *node
	letters letterSet
}

// letterSet has a bit for each byte of a text, which rules out most names without reading them.
type letterSet [2]uint64

func lettersOf(text string) (set letterSet) {
	for _, b := range []byte(text) {
		set[b/64%2] |= 1 << (b % 64)
	}
	return set
}

func (s letterSet) covers(other letterSet) bool { return other[0]&^s[0]|other[1]&^s[1] == 0 }

func namesOf(t *tree) []named {
	names := make([]named, 0, t.size)
	t.root.walk(func(n *node) bool {
		name := strings.ToLower(n.name())
		names = append(names, named{name, n, lettersOf(name)})
		return true
	})
	return names
}

type hit struct {
	node  *node
	value *match.Value // nil if the address matched
}

// addressQuery ranks names, which only a search in one state does.
type addressQuery match.Query

// addresses returns those that hold every word, with the ones that end in the last first.
// Only if there are none does it return those that hold the letters in order, the closest first.
func (q addressQuery) addresses(names []named) (exact, loose []hit) {
	needed := lettersOf(strings.Join(q, ""))
	exact = ranked(names, needed, q.ending)
	if len(exact) > 0 {
		return exact, nil
	}
	return nil, ranked(names, needed, q.scattered)
}

// ranked returns the names that fit, the lowest rank first. It counts before it allocates: most of a large state may fit.
func ranked(names []named, needed letterSet, fit func(name string) (rank int, ok bool)) []hit {
	const worst = 64
	ranks := make([]uint8, len(names)) // from 1, or 0 for no fit
	var next [worst + 2]int
	for i, entry := range names {
		if !entry.letters.covers(needed) {
			continue
		}
		if rank, ok := fit(entry.name); ok {
			ranks[i] = uint8(min(rank+1, worst))
			next[ranks[i]+1]++
		}
	}
	for rank := 1; rank < len(next); rank++ {
		next[rank] += next[rank-1]
	}
	hits := make([]hit, next[worst+1])
	for i, rank := range ranks {
		if rank > 0 {
			hits[next[rank]].node = names[i].node
			next[rank]++
		}
	}
	return hits
}

// ending ranks a name that holds every word by how it ends in the last.
func (q addressQuery) ending(name string) (rank int, ok bool) {
	if len(q) == 0 || !match.Query(q).Within(name) {
		return 0, len(q) == 0
	}
	switch before, ends := strings.CutSuffix(name, q[len(q)-1]); {
	case !ends:
		return 2, true
	case before == "" || strings.HasSuffix(before, "."):
		return 0, true
	}
	return 1, true
}

// scattered counts the bytes that lie between the letters of each word.
func (q addressQuery) scattered(name string) (gaps int, ok bool) {
	for _, word := range q {
		rest := name
		for i, letter := range word {
			at := strings.IndexRune(rest, letter)
			if at < 0 {
				return 0, false
			} else if i > 0 {
				gaps += at
			}
			rest = rest[at+len(string(letter)):]
		}
	}
	return gaps, true
}

// valueAt returns the value of a node that has the words which its name lacks, or nil.
func valueAt(values *match.Values, entry named) *match.Value {
	switch n := entry.node; n.kind {
	case objectNode:
		return values.InObject(entry.name, n.object)
	case outputNode:
		return values.InOutput(entry.name, *n.output)
	default:
		return nil
	}
}
