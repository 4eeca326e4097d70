// Package jsonspan reads and edits JSON by byte spans, so that whatever an edit does not
// touch stays as it was. It is the only user of gjson and sjson, and reads as Terraform
// does where they would not: the last of two equal keys wins, and numbers stay text.
package jsonspan

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math/bits"
)

// MaxDepth is the deepest nesting accepted.
const MaxDepth = 1000

// Span is a half-open range of bytes in a document.
type Span struct{ Start, End int }

// Of returns the bytes that s covers in doc. Appending to them never changes doc.
func (s Span) Of(doc []byte) Value { return doc[s.Start:s.End:s.End] }

// IsZero reports whether s stands for something absent.
func (s Span) IsZero() bool { return s.End == 0 }

// Cursor walks a document once, from the front. It is safe on any input, but does not
// validate: what it found means nothing until Err has returned nil.
type Cursor struct {
	doc        []byte
	pos, depth int
	tooDeepAt  int
	known      []Span // objects that need no validation
}

// NewCursor returns a cursor before the document's value.
func NewCursor(doc []byte) *Cursor { return &Cursor{doc: doc} }

// Offset returns where the next value starts.
func (c *Cursor) Offset() int {
	c.peek()
	return c.pos
}

// Since returns the span from start to the end of what was last read.
func (c *Cursor) Since(start int) Span { return Span{start, c.pos} }

// Kind returns the kind of the next value.
func (c *Cursor) Kind() Kind { return kindOf(c.peek()) }

// Value reads the next value.
func (c *Cursor) Value() Value { return c.Skip().Of(c.doc) }

// Skip passes over the next value.
func (c *Cursor) Skip() Span {
	first := c.peek()
	start := c.pos
	switch first {
	case '"':
		c.pos = stringEnd(c.doc, c.pos)
	case '{', '[':
		c.skipContainer()
	default:
		for c.pos < len(c.doc) && !endsLiteral(c.doc[c.pos]) {
			c.pos++
		}
		if c.pos == start {
			c.abandon()
		}
	}
	return c.Since(start)
}

// SkipKnown passes over the next value if it is exactly object, which must be valid and have lain as deep.
func (c *Cursor) SkipKnown(object Value) bool {
	start := c.Offset()
	if object.Kind() != Object || !bytes.HasPrefix(c.doc[start:], object) {
		return false
	}
	c.pos += len(object)
	c.known = append(c.known, c.Since(start))
	return true
}

// Members yields the span of each quoted key of the next value, with the cursor before
// the member's value. A value that the loop's body does not read is skipped. Anything
// but an object is skipped whole.
func (c *Cursor) Members() iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for more := c.enter('{', '}'); more; more = c.next('}') {
			if c.peek() != '"' {
				c.abandon()
				return
			}
			key := c.Skip()
			if c.peek() != ':' {
				c.abandon()
				return
			}
			c.pos++
			start := c.Offset()
			if !yield(key) {
				return
			}
			if c.pos == start {
				c.Skip()
			}
		}
	}
}

// Elements is Members for an array. It yields where each element starts.
func (c *Cursor) Elements() iter.Seq[int] {
	return func(yield func(int) bool) {
		for more := c.enter('[', ']'); more; more = c.next(']') {
			start := c.Offset()
			if !yield(start) {
				return
			}
			if c.pos == start {
				c.Skip()
			}
		}
	}
}

func (c *Cursor) enter(opener, closer byte) bool {
	if c.peek() != opener {
		c.Skip()
		return false
	}
	c.pos++
	if c.peek() == closer {
		c.pos++
		return false
	}
	c.depth++
	return true
}

func (c *Cursor) next(closer byte) bool {
	switch c.peek() {
	case ',':
		c.pos++
		return true
	case closer:
		c.pos++
		c.depth--
	default:
		c.abandon()
	}
	return false
}

// abandon ends the walk of a document that is not JSON.
func (c *Cursor) abandon() { c.pos = len(c.doc) }

// peek passes over white space and returns the next byte, or 0 at the end.
func (c *Cursor) peek() byte {
	for doc := c.doc; c.pos < len(doc); c.pos++ {
		switch b := doc[c.pos]; b {
		case '\n':
			c.pos = indentEnd(doc, c.pos+1) - 1
		case ' ', '\t', '\r':
		default:
			return b
		}
	}
	return 0
}

func (c *Cursor) skipContainer() {
	doc := c.doc
	depth := c.depth
	for i := c.pos; i < len(doc); {
		switch doc[i] {
		case '"':
			i = stringEnd(doc, i)
			continue
		case '\n':
			i = indentEnd(doc, i+1)
			continue
		case '{', '[':
			depth++
			if depth > MaxDepth {
				c.tooDeepAt = i
				c.abandon()
				return
			}
		case '}', ']':
			depth--
			if depth == c.depth {
				c.pos = i + 1
				return
			}
		}
		i++
	}
	c.abandon()
}

// indentEnd passes over spaces four at a time: they are half of an indented state.
func indentEnd(doc []byte, i int) int {
	for i+4 <= len(doc) && binary.LittleEndian.Uint32(doc[i:]) == 0x20202020 {
		i += 4
	}
	return i
}

// stringEnd returns the offset after the string that opens at i.
func stringEnd(doc []byte, i int) int {
	for {
		i = nextQuote(doc, i+1)
		if i == len(doc) {
			return i
		}
		slashes := 0
		for doc[i-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return i + 1
		}
	}
}

// nextQuote returns len(doc) if there is none. Most strings are so short that a call of IndexByte costs more than its search.
func nextQuote(doc []byte, i int) int {
	const shortString, ones, highBits = 32, 0x0101010101010101, 0x8080808080808080
	for end := min(i+shortString, len(doc)-8); i < end; i += 8 {
		word := binary.LittleEndian.Uint64(doc[i:]) ^ ('"' * ones)
		if zeros := (word - ones) &^ word & highBits; zeros != 0 {
			return i + bits.TrailingZeros64(zeros)/8
		}
	}
	if n := bytes.IndexByte(doc[i:], '"'); n >= 0 {
		return i + n
	}
	return len(doc)
}

func endsLiteral(b byte) bool {
	switch b {
	case ',', '}', ']', '{', '[', '"', ' ', '\t', '\r', '\n':
		return true
	}
	return false
}

// Strings yields every string of a valid document, keys included, faster than a walk would.
func Strings(doc []byte) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for i := 0; ; {
			n := bytes.IndexByte(doc[i:], '"')
			if n < 0 {
				return
			}
			start := i + n
			i = stringEnd(doc, start)
			if !yield(doc[start:i:i]) {
				return
			}
		}
	}
}
