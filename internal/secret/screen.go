package secret

import (
	"strings"
	"unicode/utf8"

	"github.com/tfsurgeon/tfsurgeon/internal/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// screen passes over valid JSON without decoding it, to spare the walker the many values that hold no secret.
// It may suspect too much, but never too little: the walker decides.
type screen struct {
	cursor *jsonspan.Cursor
	doc    []byte
	source string // doc again, so that its strings cost no allocation
	copied func(text string) bool
}

func newScreen(doc []byte, copied func(string) bool) screen {
	return screen{jsonspan.NewCursor(doc), doc, string(doc), copied}
}

// suspect reads the next value, and reports whether the walker might hide any of it.
func (s screen) suspect(at position) (found bool) {
	if at.declared || at.named {
		s.cursor.Skip()
		return true
	}
	switch s.cursor.Kind() {
	case jsonspan.Object:
		var named, valued bool
		for span := range s.cursor.Members() {
			key := s.text(span)
			named, valued = named || isNameField(key), valued || isValueField(key)
			found = found || named && valued || s.suspect(at.into(statefile.StringKey(key)))
		}
	case jsonspan.Array:
		i := 0
		for range s.cursor.Elements() {
			found = found || s.suspect(at.into(statefile.IntKey(i)))
			i++
		}
	case jsonspan.String:
		text := s.text(s.cursor.Skip())
		if document := documentIn(text); document != nil && jsonspan.Valid(document) {
			found = newScreen(document, s.copied).suspect(position{})
		}
		found = found || Evident(text) || s.copied(text)
	case jsonspan.Number:
		span := s.cursor.Skip()
		found = s.copied(s.source[span.Start:span.End])
	default:
		s.cursor.Skip()
	}
	return found
}

func (s screen) text(quoted jsonspan.Span) string {
	if text := s.source[quoted.Start+1 : quoted.End-1]; !strings.Contains(text, `\`) && utf8.ValidString(text) {
		return text
	}
	return unquote(quoted.Of(s.doc))
}

// decodeSuspects is decode for the attributes of a parsed object, less those in which the walker would find nothing.
func decodeSuspects(at position, attributes []byte) (value any, ok bool) {
	s := newScreen(attributes, neverCopied)
	if s.cursor.Kind() != jsonspan.Object {
		return decode(attributes)
	}
	kept := map[string]any{}
	for span := range s.cursor.Members() {
		key, start := s.text(span), s.cursor.Offset()
		// The walker judges these by their siblings.
		related := isNameField(key) || isValueField(key) || key == "type"
		if s.suspect(at.into(statefile.StringKey(key))) || related {
			raw := s.cursor.Since(start).Of(attributes)
			kept[strings.Clone(key)] = read(jsonspan.NewCursor(raw), raw)
		} else {
			delete(kept, key) // the last of two equal keys wins
		}
	}
	if isDynamic(kept) && isTypeConstraint(kept["type"]) { // perhaps only for want of the others
		return decode(attributes)
	}
	return kept, true
}

func neverCopied(string) bool { return false }
