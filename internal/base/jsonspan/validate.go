package jsonspan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// SyntaxError says where a document stops being JSON. It quotes one character at most.
type SyntaxError struct {
	Offset, Line, Column int
	Reason               string
	Truncated, TooDeep   bool
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("%s at line %d, column %d", e.Reason, e.Line, e.Column)
}

// Validate returns a *SyntaxError unless doc is exactly one JSON value.
func Validate(doc []byte) error {
	c := NewCursor(doc)
	c.Skip()
	return c.Err()
}

// Valid is Validate without the second, slower pass that locates an error.
func Valid(doc []byte) bool {
	value, end := ValidPrefix(doc)
	return value != nil && spaceEnd(doc, end) == len(doc)
}

// ValidPrefix returns the value that text starts with and where it ends, or nil if that is not valid.
func ValidPrefix(text []byte) (value Value, end int) {
	c := Cursor{doc: text}
	span := c.Skip()
	value = span.Of(text)
	if c.tooDeepAt > 0 || !gjson.ValidBytes(value) {
		return nil, 0
	}
	return value, span.End
}

// Err validates the document, once the cursor has walked its value.
func (c *Cursor) Err() error {
	// gjson recurses without a limit, so the walk has to have bounded the depth.
	if c.tooDeepAt == 0 && gjson.ValidBytes(c.unknown()) {
		return nil
	}
	failure := &SyntaxError{Offset: len(c.doc), Reason: "the JSON is not valid"}
	// Unmarshal checks the whole input before it looks at its target.
	syntax, located := errors.AsType[*json.SyntaxError](json.Unmarshal(c.doc, &struct{}{}))
	switch {
	case c.tooDeepAt > 0 && (!located || int(syntax.Offset) > c.tooDeepAt):
		failure.Offset = c.tooDeepAt
		failure.TooDeep = true
		failure.Reason = fmt.Sprintf("the JSON nests deeper than the limit of %d levels", MaxDepth)
	case located && endsEarly(c.doc, syntax):
		failure.Truncated = true
		failure.Reason = "the JSON ends too soon"
	case located:
		failure.Offset = int(syntax.Offset) - 1
		failure.Reason = syntax.Error()
	}
	failure.Line, failure.Column = Position(c.doc, failure.Offset)
	return failure
}

// unknown returns the document with its known objects emptied, if that saves more than the copy costs.
func (c *Cursor) unknown() []byte {
	size := len(c.doc)
	for _, span := range c.known {
		size -= span.End - span.Start - len("{}")
	}
	if size > len(c.doc)/2 {
		return c.doc
	}
	rest := make([]byte, 0, size)
	from := 0
	for _, span := range c.known {
		rest = append(rest, c.doc[from:span.Start+1]...)
		from = span.End - 1
	}
	return append(rest, c.doc[from:]...)
}

// endsEarly also recognises a cut inside a literal, which encoding/json blames on a space that it adds itself.
func endsEarly(doc []byte, syntax *json.SyntaxError) bool {
	return strings.HasPrefix(syntax.Error(), "unexpected end") ||
		(int(syntax.Offset) >= len(doc) && strings.HasPrefix(syntax.Error(), "invalid character ' '") && !bytes.HasSuffix(doc, []byte(" ")))
}

// Position converts an offset to a line and a column of characters, both counted from 1.
func Position(doc []byte, offset int) (line, column int) {
	before := doc[:offset]
	return bytes.Count(before, []byte("\n")) + 1, utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1
}
