package jsonspan

import "github.com/tidwall/gjson"

// Valid is Validate without the second, slower pass that locates an error.
func Valid(doc []byte) bool {
	c := NewCursor(doc)
	c.Skip()
	return c.tooDeepAt == 0 && gjson.ValidBytes(doc)
}
