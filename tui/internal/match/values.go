package match

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Value is where the words were found, with the text around them.
type Value struct {
	Path statefile.Path
	Text string
}

// Values finds the words that an address lacks in one of its values. It only ever reports
// what it finds in the masked value; the stored one merely spares it the masking of most objects.
// It serves one goroutine.
type Values struct {
	Query   Query
	Secrets secret.Policy

	lacking Query
	lowered []byte
}

// InObject takes the object's address in lower case. It returns nil also if that holds every word.
func (m *Values) InObject(address string, o *statefile.Object) *Value {
	if !m.lacks(address) || !m.mayHold(o) {
		return nil
	}
	if m.lacking.search(nil, jsonspan.Value(o.Attributes())) == nil {
		return nil
	}
	return m.lacking.search(nil, jsonspan.Value(m.Secrets.For(o).Attributes()))
}

// InOutput is InObject for an output.
func (m *Values) InOutput(address string, output statefile.Output) *Value {
	if !m.lacks(address) {
		return nil
	}
	return m.lacking.search(nil, jsonspan.Value(m.Secrets.Output(output)))
}

// lacks notes the words that are not in address, and reports whether there are any.
func (m *Values) lacks(address string) bool {
	m.lacking = m.lacking[:0]
	for _, word := range m.Query {
		if !strings.Contains(address, word) {
			m.lacking = append(m.lacking, word)
		}
	}
	return len(m.lacking) > 0
}

// mayHold looks in the stored bytes for the parts of each word that no JSON writer escapes.
func (m *Values) mayHold(o *statefile.Object) bool {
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
func (q Query) search(path statefile.Path, value jsonspan.Value) *Value {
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
		if lowered := strings.ToLower(text); q.Within(lowered) && !strings.Contains(text, secret.Mask) {
			return &Value{Path: slices.Clone(path), Text: excerpt(text, strings.Index(lowered, q[0]))}
		}
		if document := Embedded(text); document != nil {
			if found := q.search(nil, document); found != nil {
				return &Value{Path: slices.Clone(path), Text: "…" + strings.TrimPrefix(found.Text, "…")}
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

// Embedded returns the JSON object or array that text holds, or nil.
func Embedded(text string) jsonspan.Value {
	text = strings.TrimSpace(text)
	if (!strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[")) || !jsonspan.Valid([]byte(text)) {
		return nil
	}
	return jsonspan.Value(text)
}
