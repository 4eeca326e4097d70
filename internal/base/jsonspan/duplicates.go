package jsonspan

import (
	"bytes"
	"slices"
)

// Duplicates finds the objects that have a key twice. It keeps its memory from one value to the next.
type Duplicates struct {
	// Objects is what has been found so far, inner objects first.
	Objects []Span
	keys    [][]byte
}

// Skip is Cursor.Skip for a valid document, and adds what it passes over to Objects.
func (d *Duplicates) Skip(c *Cursor) Span {
	first := c.peek()
	start := c.pos
	switch first {
	case '[':
		for more := c.enter('[', ']'); more; more = c.next(']') {
			d.Skip(c)
		}
	case '{':
		base := len(d.keys)
		sorted := true
		for more := c.enter('{', '}'); more; more = c.next('}') {
			key := c.Value().Unquoted()
			sorted = sorted && (len(d.keys) == base || bytes.Compare(d.keys[len(d.keys)-1], key) < 0)
			d.keys = append(d.keys, key)
			if c.peek() == ':' {
				c.pos++
			}
			d.Skip(c)
		}
		// Terraform writes keys in order, which proves them distinct at no cost.
		if keys := d.keys[base:]; !sorted {
			slices.SortFunc(keys, bytes.Compare)
			if len(slices.CompactFunc(keys, bytes.Equal)) < len(keys) {
				d.Objects = append(d.Objects, c.Since(start))
			}
		}
		d.keys = d.keys[:base]
	default:
		return c.Skip()
	}
	return Span{start, c.pos}
}

// DuplicateKey finds the first key of a valid document that its object has had already.
func DuplicateKey(doc []byte) (key Span, found bool) {
	c := NewCursor(doc)
	var walk func()
	walk = func() {
		if c.Kind() == Array {
			for range c.Elements() {
				walk()
			}
			return
		}
		seen := map[string]bool{}
		for span := range c.Members() {
			name := span.Of(doc).Str()
			if seen[name] && !found {
				key = span
				found = true
			}
			seen[name] = true
			walk()
		}
	}
	walk()
	return key, found
}
