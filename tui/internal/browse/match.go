package browse

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/secret"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// named is a node with its name in lower case.
type named struct {
	name string
	node *node
}

func namesOf(t *tree) []named {
	names := make([]named, 0, t.size)
	t.root.walk(func(n *node) bool {
		names = append(names, named{strings.ToLower(n.name()), n})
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
	const ranks = 64
	var ranked [ranks][]hit
	for _, entry := range names {
		if q.within(entry.name) {
			rank := 2
			if len(q) == 0 {
				rank = 0
			} else if before, ok := strings.CutSuffix(entry.name, q[len(q)-1]); ok {
				if rank = 1; before == "" || strings.HasSuffix(before, ".") {
					rank = 0
				}
			}
			ranked[rank] = append(ranked[rank], hit{node: entry.node})
		}
	}
	if exact = slices.Concat(ranked[:]...); len(exact) > 0 {
		return exact, nil
	}
	for _, entry := range names {
		if gaps, ok := q.scattered(entry.name); ok {
			rank := min(gaps, ranks-1)
			ranked[rank] = append(ranked[rank], hit{node: entry.node})
		}
	}
	return nil, slices.Concat(ranked[:]...)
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
