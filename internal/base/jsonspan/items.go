package jsonspan

import (
	"bytes"
	"iter"
)

// Item is an element of an array or a member of an object, by its place in the document.
type Item struct {
	// Key is zero for an element.
	Key, Value Span
}

// Span covers the item's key and value.
func (i Item) Span() Span {
	if i.Key.IsZero() {
		return i.Value
	}
	return Span{i.Key.Start, i.Value.End}
}

// Items yields the items of a container in a valid document, and nothing for any other value.
func Items(doc []byte, container Span) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		c := Cursor{doc: doc[:container.End], pos: container.Start}
		switch c.Kind() {
		case Array:
			for more := c.enter('[', ']'); more && yield(Item{Value: c.Skip()}); {
				more = c.next(']')
			}
		case Object:
			for key := range c.Members() {
				if !yield(Item{key, c.Skip()}) {
					return
				}
			}
		}
	}
}

// The patches below keep a valid document valid in any combination in which they do not overlap.

// Replace puts text in the place of a span.
func Replace(span Span, text []byte) Patch { return Patch{span, Rope{text}} }

// Remove takes an item out of its container, together with one comma.
func Remove(doc []byte, item Span) Patch {
	before := spaceStart(doc, item.Start)
	after := spaceEnd(doc, item.End)
	switch {
	case doc[before-1] == ',':
		return Patch{Span: Span{spaceStart(doc, before-1), item.End}}
	case doc[after] == ',':
		return Patch{Span: Span{item.Start, spaceEnd(doc, after+1)}}
	}
	return Patch{Span: Span{before, after}}
}

// InsertBefore adds the text of one or more items before an item, spaced as that is.
func InsertBefore(doc []byte, item Span, text []byte) Patch {
	first := Span{item.Start, item.Start + 1}
	return Patch{first, Rope{text, {','}, SpaceBefore(doc, item.Start), first.Of(doc)}}
}

// Absorb adds the items of src, as they are laid out, to the front of dst, a container of the same kind.
func Absorb(doc []byte, dst, src Span) Patch {
	items := doc[src.Start+1 : spaceStart(doc, src.End-1)]
	if spaceEnd(doc, dst.Start+1) == dst.End-1 {
		return Replace(dst, src.Of(doc))
	}
	// Covering all of dst keeps out a patch that would empty it.
	if len(items) == 0 {
		return Replace(dst, dst.Of(doc))
	}
	return Patch{dst, Rope{doc[dst.Start : dst.Start+1], items, {','}, doc[dst.Start+1 : dst.End]}}
}

// SpaceBefore returns the white space that ends at offset.
func SpaceBefore(doc []byte, offset int) []byte { return doc[spaceStart(doc, offset):offset:offset] }

const space = " \t\r\n"

func spaceStart(doc []byte, end int) int { return len(bytes.TrimRight(doc[:end], space)) }

func spaceEnd(doc []byte, start int) int { return len(doc) - len(bytes.TrimLeft(doc[start:], space)) }
