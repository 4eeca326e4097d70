package browse

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/statefile"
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
	value *valueHit // nil if the address matched
}

type valueHit struct {
	path statefile.Path
	text string
}

// query is words in lower case, all of which must match.
type query []string

func parseQuery(text string) query { return strings.Fields(strings.ToLower(text)) }

func (q query) within(text string) bool {
	for _, word := range q {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}

// addresses returns those that hold every word, with the ones that end in the last first.
// Only if there are none does it return those that hold the letters in order, the closest first.
func (q query) addresses(names []named) (exact, loose []hit) {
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
func (q query) ending(name string) (rank int, ok bool) {
	if len(q) == 0 || !q.within(name) {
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
func (q query) scattered(name string) (gaps int, ok bool) {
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

// valueMatcher finds the words that an address lacks in one of its values. It only ever reports
// what it finds in the masked value; the stored one merely spares it the masking of most objects.
type valueMatcher struct {
	query   query
	secrets secret.Policy
	lacking query
	lowered []byte
}

func (m *valueMatcher) match(entry named) *valueHit {
	n := entry.node
	m.lacking = m.lacking[:0]
	for _, word := range m.query {
		if !strings.Contains(entry.name, word) {
			m.lacking = append(m.lacking, word)
		}
	}
	switch {
	case len(m.lacking) == 0:
		return nil
	case n.kind == outputNode:
		return m.lacking.search(nil, jsonspan.Value(m.secrets.Output(*n.output)))
	case n.kind != objectNode || !m.mayHold(n.object) || m.lacking.search(nil, jsonspan.Value(n.object.Attributes())) == nil:
		return nil
	}
	return m.lacking.search(nil, jsonspan.Value(m.secrets.For(n.object).Attributes()))
}

// mayHold looks in the stored bytes for the parts of each word that no JSON writer escapes.
func (m *valueMatcher) mayHold(o *statefile.Object) bool {
	stored := o.JSON()
	if !o.IsFlat() {
		stored = o.Attributes()
	}
	lowered := slices.Grow(m.lowered[:0], len(stored))[:len(stored)]
	for i, b := range stored {
		lowered[i] = b | 0x20
	}
	m.lowered = lowered
	for _, word := range m.lacking {
		for part := range strings.FieldsFuncSeq(word, mayBeEscaped) {
			if !bytes.Contains(lowered, []byte(part)) {
				return false
			}
		}
	}
	return true
}

// mayBeEscaped is false only for characters that setting bit 0x20 leaves as they are.
func mayBeEscaped(r rune) bool {
	return (r < 'a' || r > 'z') && (r < '0' || r > '9') && !strings.ContainsRune("-.:", r)
}

// search returns the first value that holds every word. The mask itself never matches, or a hit on
// it would tell what the stored bytes hold.
func (q query) search(path statefile.Path, value jsonspan.Value) *valueHit {
	switch value.Kind() {
	case jsonspan.Object:
		for name, member := range value.Members() {
			if found := q.search(append(path, statefile.StringKey(name)), member); found != nil {
				return found
			}
		}
	case jsonspan.Array:
		i := 0
		for element := range value.Elements() {
			if found := q.search(append(path, statefile.IntKey(i)), element); found != nil {
				return found
			}
			i++
		}
	default:
		text := value.Scalar()
		if lowered := strings.ToLower(text); q.within(lowered) && !strings.Contains(text, secret.Mask) {
			return &valueHit{slices.Clone(path), excerpt(text, strings.Index(lowered, q[0]))}
		}
		if document := embedded(text); document != nil {
			if found := q.search(nil, document); found != nil {
				return &valueHit{slices.Clone(path), "…" + strings.TrimPrefix(found.text, "…")}
			}
		}
	}
	return nil
}

// excerpt is the part of text around an offset.
func excerpt(text string, offset int) string {
	const before, length = 12, 100
	start := min(offset, len(text)) - before
	if start <= before {
		return strings.Clone(strings.ToValidUTF8(text[:min(len(text), length)], ""))
	}
	return "…" + strings.ToValidUTF8(text[start:min(len(text), start+length)], "")
}
