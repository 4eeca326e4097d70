package secret

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Masker masks the values of one object or output. It is not safe for concurrent use.
//
// It reads the object once. After that, masking a value costs only as much as that value is long.
type Masker struct {
	policy    Policy
	object    *statefile.Object
	output    *statefile.Output
	stored    storedValue
	*findings // nil until learn, which a listing of IDs seldom needs
}

// findings are what a search of the whole object or output gives.
type findings struct {
	top     position
	secrets map[string]bool
	own     Values
	hidden  pathTree // where the values that are hidden as a whole lie
	holders map[string]bool
	// patches hide the stored value's secrets, but not their copies.
	patches []patch
}

func (m *Masker) learn() {
	if m.findings != nil {
		return
	}
	m.findings = &findings{}
	if m.policy.Reveal {
		return
	}
	if m.object != nil {
		m.top = m.policy.top(m.object, m.object.SensitivePaths())
	} else {
		m.top = outputTop(*m.output)
	}
	m.secrets = map[string]bool{}
	m.holders = map[string]bool{}
	w := newWalker(&search{found: func(secret string) { m.secrets[secret] = true }}, m.whole())
	w.hid = func(path statefile.Path, whole bool) {
		m.holders[firstName(path)] = true
		if whole {
			m.hidden.add(path)
		}
	}
	w.value(m.top)
	m.patches = w.patches
	for secret := range m.secrets {
		m.own.AddOwn(secret)
		eachPart(secret, func(part string, r reach) { m.own.add(part, r) })
	}
}

func firstName(path statefile.Path) string {
	if len(path) == 0 {
		return ""
	}
	return stepName(path[0])
}

// Attributes returns the object's attributes, masked.
func (m *Masker) Attributes() json.RawMessage { return m.Value(nil, json.RawMessage(m.whole())) }

// Holders names the attributes that are, or contain, a secret that is not empty. Copies of a secret do not count.
func (m *Masker) Holders() []string {
	m.learn()
	return slices.Sorted(maps.Keys(m.holders))
}

// Secrets returns the texts that are hidden in the object or output, in order.
func (m *Masker) Secrets() []string {
	m.learn()
	return slices.Sorted(maps.Keys(m.secrets))
}

// ID returns the object's ID, or Mask.
func (m *Masker) ID() string {
	id := m.object.ID()
	if id == "" || m.policy.Reveal {
		return id
	}
	step := statefile.StringKey("id")
	if m.mayRepeatOwnValue(id) {
		if m.Sensitive(statefile.Path{step}, []byte(quote(id))) {
			return Mask
		}
		return id
	}
	marks := slices.DeleteFunc(m.object.SensitivePaths(), func(mark statefile.Path) bool { return mark[0] != step })
	declared := m.policy.top(m.object, marks).into(step).declared
	if declared || (&search{known: m.policy.Marked.find}).finds(id) {
		return Mask
	}
	return id
}

// mayRepeatOwnValue spares a listing the search of every object. An ID that is made from a secret
// of its object contains one of the object's other values, perhaps escaped or encoded.
func (m *Masker) mayRepeatOwnValue(id string) bool {
	mayBeEncoded := strings.Contains(id, "%") || (len(id) >= shortestEncoded && startsReadably(id))
	mayBeNumber := skip(id, 0, isDigit) == len(id)
	if mayBeEncoded || mayBeNumber {
		return true
	}
	longest := len(id)
	if string(jsonspan.Quote(id)) != `"`+id+`"` {
		longest *= len(`\u0000`)
	}
	least := min(shortestShared, len(id))
	text := []byte(id)
	parts := 0
	for quoted := range jsonspan.Strings(m.whole()) {
		length := len(quoted) - len(`""`)
		if length < least || length > longest {
			continue
		}
		if part := quoted.Unquoted(); len(part) >= least && bytes.Contains(text, part) {
			parts++
		}
	}
	return parts > 1 // The attribute "id" is one of them.
}

// whole is the object's attributes, or the output's value.
func (m *Masker) whole() jsonspan.Value {
	if m.stored.value == nil && m.object != nil {
		m.stored.value = jsonspan.Value(m.object.Attributes()) // That of a flatmap takes work.
	}
	return m.stored.value
}

// Value masks a value that is, or is about to be, at path in the object. A sensitive value becomes the string Mask,
// and so does the span of a secret inside a longer string. All else stays as it is, byte for byte.
func (m *Masker) Value(path statefile.Path, value json.RawMessage) json.RawMessage {
	patches := m.patchesFor(path, value)
	if len(patches) == 0 {
		return value
	}
	return json.RawMessage(apply(string(value), patches))
}

// Sensitive reports whether Value would hide any part of value.
func (m *Masker) Sensitive(path statefile.Path, value json.RawMessage) bool {
	return len(m.patchesFor(path, value)) > 0
}

func (m *Masker) patchesFor(path statefile.Path, value json.RawMessage) []patch {
	if m.policy.Reveal || len(value) == 0 {
		return nil
	}
	m.learn()
	isStored := len(path) == 0 && bytes.Equal(value, m.stored.value)
	isParsed := isStored && m.object != nil
	if !isParsed && !jsonspan.Valid(value) {
		return []patch{{span{0, len(value)}, quotedMask}}
	}
	if isStored && len(m.secrets) == 0 && m.policy.Marked.isEmpty() {
		return m.patches
	}
	if m.object != nil && !m.stored.spellsExactly(path) {
		path = m.object.Resolve(path)
	}
	at := m.top
	for _, step := range path {
		at = at.into(step)
	}
	// The path alone misses what a sibling gives away, as in a name and value pair.
	at.presumed = at.presumed || m.hidden.covers(path)
	w := newWalker(&search{known: m.copies}, value)
	w.value(at)
	return w.patches
}

func (m *Masker) copies(text string) []span {
	own := slices.DeleteFunc(m.own.find(text), func(found span) bool { return m.policy.Marked.isPublic(found.of(text)) })
	return append(own, m.policy.Marked.find(text)...)
}
