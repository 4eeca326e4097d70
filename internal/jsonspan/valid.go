package jsonspan

import "github.com/tidwall/gjson"

// Valid is Validate without the second, slower pass that locates an error.
func Valid(doc []byte) bool {
	value, end := ValidPrefix(doc)
	return value != nil && spaceEnd(doc, end) == len(doc)
}

// ValidPrefix returns the value that text starts with and where it ends, or nil if that is not valid.
func ValidPrefix(text []byte) (value Value, end int) {
	c := Cursor{doc: text}
	span := c.Skip()
	if value = span.Of(text); c.tooDeepAt > 0 || !gjson.ValidBytes(value) {
		return nil, 0
	}
	return value, span.End
}
