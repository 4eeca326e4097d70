package jsonspan

import (
	"bytes"
	"encoding/json"
	"strings"
)

// Style is how a document is laid out, and how deep in it a value sits.
// The zero Style is one line with no spaces.
type Style struct {
	newline, indent string
	depth           int
}

// Indented returns the style of Go's encoder with the given indent.
func Indented(indent string) Style { return Style{newline: "\n", indent: indent} }

// StyleOf reads a document's style from the space before its first member.
func StyleOf(doc []byte) Style {
	c := Cursor{doc: doc}
	if c.peek() != '{' {
		return Style{}
	}
	c.pos++
	start := c.pos
	gap := string(doc[start:c.Offset()])
	lineEnd := strings.LastIndexByte(gap, '\n')
	if lineEnd < 0 {
		return Style{}
	}
	style := Indented(gap[lineEnd+1:])
	if strings.HasSuffix(gap[:lineEnd], "\r") {
		style.newline = "\r\n"
	}
	return style
}

// At returns the style of a value that lies inside depth containers.
func (s Style) At(depth int) Style {
	s.depth = depth
	return s
}

// In returns the style of the items of a container that has style s.
func (s Style) In() Style { return s.At(s.depth + 1) }

// Format lays v out afresh. Only white space changes.
func (s Style) Format(v Value) Value {
	if v.Kind() < Array {
		return v
	}
	var out bytes.Buffer
	// Neither call can fail on a Value.
	if s.newline == "" {
		_ = json.Compact(&out, v)
		return out.Bytes()
	}
	_ = json.Indent(&out, v, strings.Repeat(s.indent, s.depth), s.indent)
	if s.newline != "\n" {
		return bytes.ReplaceAll(out.Bytes(), []byte("\n"), []byte(s.newline))
	}
	return out.Bytes()
}

// Member writes a key before a value that is already laid out.
func (s Style) Member(key string, value Value) []byte {
	text := append(Quote(key), ':')
	if s.newline != "" {
		text = append(text, ' ')
	}
	return append(text, value...)
}

func (s Style) lineStart() []byte {
	if s.newline == "" {
		return nil
	}
	return []byte(s.newline + strings.Repeat(s.indent, s.depth))
}
