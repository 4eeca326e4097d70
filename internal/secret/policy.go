package secret

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/provider"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Policy masks a value that is marked in the state, sensitive in the schema,
// named like a secret, plainly a secret, or a copy of another secret of its
// object. The zero Policy masks, without schemas.
type Policy struct {
	Reveal bool // mask nothing
	// Schema returns an object's schema, or nil. It may be nil itself.
	Schema func(*statefile.Object) *tfjson.Schema
	// Hidden count as marked in every object.
	Hidden []statefile.Path
	// Marked, if not nil, holds the secrets of other objects.
	Marked *Marked
}

// CachedSchemas is a Policy's Schema that starts no process: it knows the
// providers whose schemas an earlier run in root has cached.
func CachedSchemas(root tfrun.Root) func(*statefile.Object) *tfjson.Schema {
	return Schemas(func(mode statefile.Mode, source, name string) *tfjson.Schema {
		lookUp := tfrun.CachedSchema
		if mode == statefile.Data {
			lookUp = tfrun.CachedDataSchema
		}
		schema, _ := lookUp(root, source, name) // without one, the other rules still apply
		return schema
	})
}

// Schemas is a Policy's Schema that asks lookUp once for each type.
func Schemas(lookUp func(mode statefile.Mode, source, name string) *tfjson.Schema) func(*statefile.Object) *tfjson.Schema {
	type key struct {
		provider, name string
		mode           statefile.Mode
	}
	var known sync.Map
	return func(o *statefile.Object) *tfjson.Schema {
		k := key{o.Provider(), o.Addr().Type, o.Addr().Mode}
		if schema, ok := known.Load(k); ok {
			return schema.(*tfjson.Schema)
		}
		address, err := provider.Stored(k.provider, k.name)
		if err != nil {
			address, _ = provider.Stored("", k.name) // the type's default provider is the best guess
		}
		schema := lookUp(k.mode, address.Source(), k.name)
		known.Store(k, schema)
		return schema
	}
}

// Masker masks the values of one object.
type Masker struct {
	object  *statefile.Object
	reveal  bool
	marked  *Marked
	top     position
	secrets map[string]bool  // the text of its sensitive leaves
	hidden  []statefile.Path // where they are
	holders []string
}

// For reads all of o's attributes, so keep the result while working on o.
func (p Policy) For(o *statefile.Object) *Masker {
	m := &Masker{object: o, reveal: p.Reveal, marked: p.Marked}
	if p.Reveal {
		return m
	}
	var schema *tfjson.Schema
	if p.Schema != nil {
		schema = p.Schema(o)
	}
	m.top = top(o, schema)
	m.top.marks = append(m.top.marks, p.Hidden...)
	if attributes, ok := decodeSuspects(m.top, o.Attributes()); ok {
		m.learn(m.top, attributes)
	}
	return m
}

// Output returns an output's value, masked.
func (p Policy) Output(output statefile.Output) json.RawMessage {
	return p.ForOutput(output).Value(nil, output.Value)
}

// ForOutput is For for an output, which has no Attributes and no ID.
func (p Policy) ForOutput(output statefile.Output) *Masker {
	m := &Masker{reveal: p.Reveal, marked: p.Marked, top: position{declared: output.Sensitive, named: Name(output.Name)}}
	if value, ok := decode(output.Value); ok {
		m.learn(m.top, value)
	}
	return m
}

// Attributes returns the object's attributes, masked.
func (m *Masker) Attributes() json.RawMessage { return m.Value(nil, m.object.Attributes()) }

// Holders names the attributes that are, or contain, a secret that is not empty. Copies of a secret do not count.
func (m *Masker) Holders() []string {
	return slices.Compact(slices.Sorted(slices.Values(m.holders)))
}

// ID returns the object's ID, or Mask.
func (m *Masker) ID() string {
	id := m.object.ID()
	if id != "" && m.Sensitive(statefile.Path{statefile.StringKey("id")}, encode(id)) {
		return Mask
	}
	return id
}

// Value masks a value that is, or is about to be, at path in the object. Each
// sensitive part becomes the string Mask. A value with none comes back as it is.
func (m *Masker) Value(path statefile.Path, value json.RawMessage) json.RawMessage {
	masked, _ := m.mask(path, value)
	return masked
}

// Sensitive reports whether Value would hide any part of value.
func (m *Masker) Sensitive(path statefile.Path, value json.RawMessage) bool {
	_, changed := m.mask(path, value)
	return changed
}

func (m *Masker) mask(path statefile.Path, raw json.RawMessage) (json.RawMessage, bool) {
	if m.reveal || len(raw) == 0 {
		return raw, false
	}
	if !jsonspan.Valid(raw) {
		return encode(Mask), true
	}
	if m.object != nil && len(path) > 0 {
		path = m.object.Resolve(path)
	}
	at := m.top
	for _, step := range path {
		at = at.into(step)
	}
	// The path alone misses what a sibling gives away, as in a name and value pair.
	at.named = at.named || slices.ContainsFunc(m.hidden, path.HasPrefix)
	if !newScreen(raw, m.copied).suspect(at) {
		return raw, false
	}
	value := read(jsonspan.NewCursor(raw), raw)
	w := walker{copied: m.copied, found: ignoreFound}
	if masked, changed := w.walk(at, slices.Clip(path), value); changed {
		return encode(masked), true
	}
	return raw, false
}

func ignoreFound(statefile.Path, any) {}

const usualDepth = 6

func (m *Masker) learn(at position, value any) {
	m.secrets = map[string]bool{}
	walker{
		copied: neverCopied,
		found: func(path statefile.Path, secret any) {
			m.hidden = append(m.hidden, slices.Clone(path))
			if !blank(secret) {
				m.holders = append(m.holders, firstName(path))
			}
			eachLeaf(secret, func(text string) {
				if len(text) > 1 && !blank(text) {
					m.secrets[text] = true
				}
			})
		},
	}.walk(at, make(statefile.Path, 0, usualDepth), value)
}

// distinctive is the length from which a secret is unlikely to occur in other text by chance.
const distinctive = 8

func (m *Masker) copied(text string) bool {
	if m.secrets[text] || m.marked.has(text) {
		return true
	}
	for secret := range m.secrets {
		if len(secret) >= distinctive && strings.Contains(text, secret) {
			return true
		}
	}
	return false
}

func firstName(path statefile.Path) string {
	if len(path) == 0 {
		return ""
	}
	return stepName(path[0])
}
