package doctor

import (
	"math/big"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

// record is one object of a known shape. A misspelt field counts as the one that was meant, so that one slip is one finding.
type record struct {
	*shape
	span    jsonspan.Span
	items   [15]jsonspan.Item // by field; of two, the last
	unknown bool              // whether it has other fields too
}

func (r *record) item(name string) jsonspan.Item { return r.items[r.index(name)] }

func (r *record) has(name string) bool { return !r.item(name).Key.IsZero() }

func (w *walker) value(r *record, name string) jsonspan.Value { return w.of(r.item(name).Value) }

// repeat is a field that is given again.
type repeat struct {
	field          field
	earlier, later jsonspan.Item
	place          place
}

// read fills r from the next value, an object. It calls enter for each field of the right kind, which may read the value.
func (w *walker) read(r *record, enter func(name string)) {
	c := w.cursor
	start := c.Offset()
	var repeats []repeat
	for key := range c.Members() {
		i := r.index(string(w.of(key).Unquoted()))
		if i < 0 {
			i = w.oddField(r.shape, start, key)
		}
		if i < 0 {
			r.unknown = true
			w.foreign()
			continue
		}
		f := &r.fields[i]
		at := c.Offset()
		kind := c.Kind()
		if kind == f.kind && enter != nil {
			enter(f.name)
		}
		item := jsonspan.Item{Key: key, Value: c.Since(at)}
		switch {
		case item.Value.End > at:
		case kind != f.kind && (f.role == content || f.role == collection):
			item.Value = w.foreign()
		default:
			item.Value = w.opaque(f.role == content)
		}
		if !r.items[i].Key.IsZero() {
			repeats = append(repeats, repeat{field: *f, earlier: r.items[i], later: item})
		}
		r.items[i] = item
		if f.role != custom && f.role != naming && kind != jsonspan.Null {
			w.checkKind(f, item)
		}
	}
	r.span = c.Since(start)
	if len(repeats) > 0 {
		w.repeatedFields(r, repeats)
	}
}

// oddField returns the field that a key with no exact match stands for, or -1.
func (w *walker) oddField(s *shape, recordStart int, key jsonspan.Span) int {
	spelt := w.of(key).Str()
	if i := s.index(string(w.of(key).FieldName())); i >= 0 {
		name := s.fields[i].name
		w.report(MiscasedField, Warning, key, "the field %q is spelt %q; Terraform reads it, but most other tools do not", name, spelt).
			safe("Spell it in lower case.", setString(key, name))
		return i
	}
	i := s.resembling(spelt, w.cursor.Kind())
	// Beside the real field, a similar name is more likely a new field than a slip.
	if i >= 0 && w.lacks(recordStart, s.fields[i]) {
		name := s.fields[i].name
		severity := Error
		if name == "terraform_version" { // says nothing about any object
			severity = Warning
		}
		w.report(MisspeltField, severity, key, "Terraform would drop the unknown field %q and all that it holds (nearest: %s)", spelt, name).
			safe("Rename it to "+strconv.Quote(name)+".", setString(key, name))
		return i
	}
	if value := jsonspan.Value(w.text[w.cursor.Offset():]); isObjectData(spelt, value) || holdsObject(value, strayDepth) {
		w.report(StrayObjects, Error, key, "the unknown field %q holds objects, which Terraform does not see and drops at its next write", spelt).
			Cure = "Move them to their place by hand, or remove the field if they are to be forgotten."
	} else if w.strict {
		w.report(UnknownField, Warning, key, "Terraform would drop the unknown field %q", spelt).Cure = "Remove it."
	}
	return -1
}

// strayDepth reaches from a list of resources to an instance.
const strayDepth = 4

// isObjectData reports the field in which a record keeps an object's data.
func isObjectData(name string, value jsonspan.Value) bool {
	return (name == "attributes" || name == "attributes_flat" || name == "primary") && value.Kind() == objectKind
}

// holdsObject reports a value that is, or contains, the record of an object in any format version.
func holdsObject(value jsonspan.Value, depth int) bool {
	if depth < 0 {
		return false
	}
	switch value.Kind() {
	case objectKind:
		for name, member := range value.Members() {
			if isObjectData(name, member) || holdsObject(member, depth-1) {
				return true
			}
		}
	case arrayKind:
		for element := range value.Elements() {
			if holdsObject(element, depth-1) {
				return true
			}
		}
	}
	return false
}

// lacks reports whether the record at start has no such field, or only an empty collection.
func (w *walker) lacks(start int, f field) bool {
	value := jsonspan.Value(w.text[start:]).Field(f.name)
	return value == nil || (f.role == collection && len(value) == len("[]"))
}

// opaque passes over a value that has no shape, in which only a repeated key can be wrong.
func (w *walker) opaque(isContent bool) jsonspan.Span {
	span := w.duplicates.Skip(w.cursor)
	var attributes []jsonspan.Item
	if isContent && len(w.duplicates.Objects) > 0 && w.of(span).Kind() == objectKind {
		attributes = slices.Collect(jsonspan.Items(w.text, span))
	}
	for _, object := range w.duplicates.Objects {
		var in place
		if i := sort.Search(len(attributes), func(i int) bool { return attributes[i].Value.End >= object.End }); i < len(attributes) {
			in = place{attribute: w.of(attributes[i].Key).Str(), within: w.of(attributes[i].Value)}
		}
		w.repeatedKeys(object, isContent && object == span, in)
	}
	w.duplicates.Objects = w.duplicates.Objects[:0]
	return span
}

// foreign is opaque for a value of unknown meaning. It may hold objects, so no cure picks between its values.
func (w *walker) foreign() jsonspan.Span {
	from := len(w.findings)
	span := w.opaque(false)
	for i := from; i < len(w.findings); i++ {
		if f := &w.findings[i]; f.Severity == Error {
			f.Severity = Warning
			f.Fix = nil
			f.Cure = "Remove the wrong one by hand."
		}
	}
	return span
}

func (w *walker) checkKind(f *field, item jsonspan.Item) {
	value := w.of(item.Value)
	if f.kind == anyKind || (value.Kind() == f.kind && (f.kind != numberKind || isWhole(value))) {
		return
	}
	var found *Finding
	if f.kind == numberKind {
		found = w.report(WrongKind, Error, item.Value, "%s must be a whole number, 0 or more, without quotes", f.name)
	} else {
		found = w.report(WrongKind, Error, item.Value, "%s must be %s, not %s", f.name, f.kind, value.Kind())
	}
	switch converted := convert(value, f.kind); {
	case converted != nil:
		found.safe("Store it as "+f.kind.String()+".", jsonspan.Replace(item.Value, converted))
	case f.role == derived:
		found.safe("Remove it; the next apply writes it afresh.", w.remove(item))
	}
}

func isWhole(value jsonspan.Value) bool {
	_, err := strconv.ParseUint(string(value), 10, 64)
	return err == nil
}

// convert returns what a value plainly means as another kind, or nil. Numbers are whole ones of 0 or more.
func convert(value jsonspan.Value, to jsonspan.Kind) jsonspan.Value {
	text := strings.TrimSpace(value.Scalar())
	from := value.Kind()
	switch {
	case to == numberKind && len(text) < 40:
		if n, _, err := big.ParseFloat(text, 10, 256, big.ToZero); err == nil {
			if whole, accuracy := n.Uint64(); accuracy == big.Exact && n.IsInt() {
				return strconv.AppendUint(nil, whole, 10)
			}
		}
	case to == boolKind && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")):
		return jsonspan.Value(strings.ToLower(text))
	case to == stringKind && (from == numberKind || from == boolKind):
		return jsonspan.Quote(text)
	case to == arrayKind && jsonspan.SameTokens(value, jsonspan.Value("{}")):
		return jsonspan.Value("[]")
	case to == objectKind && jsonspan.SameTokens(value, jsonspan.Value("[]")):
		return jsonspan.Value("{}")
	}
	return nil
}

// records calls read for each element of the next value that is an object, and reports the others.
func (w *walker) records(what string, read func()) {
	for range w.cursor.Elements() {
		if w.isRecord(what, jsonspan.Span{}) {
			read()
		}
	}
}

// isRecord reports whether the next value is an object, and otherwise passes over it.
func (w *walker) isRecord(what string, key jsonspan.Span) bool {
	kind := w.cursor.Kind()
	if kind == objectKind {
		return true
	}
	item := jsonspan.Item{Key: key, Value: w.cursor.Skip()}
	if f := w.report(WrongKind, Error, item.Value, "%s must be an object, not %s", what, kind); kind == jsonspan.Null {
		f.safe("Remove the empty entry.", w.remove(item))
	}
	return false
}

// require reports a record that has none of the named fields.
func (w *walker) require(r *record, names ...string) {
	if slices.ContainsFunc(names, r.has) {
		return
	}
	f := w.report(MissingField, Error, r.span, "%s has no %q, so Terraform takes it for empty", r.what, names[0])
	// A state or module can be empty, if no unknown field might be holding its content.
	if !r.unknown && r.shape != resourceShape && r.shape != legacyResourceShape {
		f.Severity = Warning
		f.Cure = "Restore a backup, unless it is meant to be empty."
	}
}

// set gives a field a value, adding the field where Terraform would write it.
func (w *walker) set(r *record, name string, value jsonspan.Value) jsonspan.Patch {
	i := r.index(name)
	style := w.style.At(r.depth)
	if r.has(name) {
		return jsonspan.Replace(r.items[i].Value, value)
	}
	for _, later := range r.items[i+1:] {
		if !later.Key.IsZero() {
			return jsonspan.InsertBefore(w.text, later.Span(), style.Member(name, value))
		}
	}
	return jsonspan.Replace(r.span, style.SetField(w.of(r.span), name, value, nil))
}
