package secret

import (
	"bytes"
	"encoding/json"
	"unicode/utf8"

	"github.com/tfsurgeon/tfsurgeon/internal/jsonspan"
)

// decode gives what encoding/json would with UseNumber, several times faster.
func decode(raw []byte) (value any, ok bool) {
	if jsonspan.Validate(raw) != nil {
		return nil, false
	}
	return read(jsonspan.NewCursor(raw), raw), true
}

func read(c *jsonspan.Cursor, doc []byte) any {
	switch c.Kind() {
	case jsonspan.Object:
		object := map[string]any{}
		for key := range c.Members() {
			object[unquote(key.Of(doc))] = read(c, doc)
		}
		return object
	case jsonspan.Array:
		list := []any{}
		for range c.Elements() {
			list = append(list, read(c, doc))
		}
		return list
	case jsonspan.String:
		return unquote(c.Value())
	case jsonspan.Number:
		return json.Number(c.Value())
	case jsonspan.Bool:
		return c.Value().IsTrue()
	}
	c.Skip()
	return nil
}

// unquote turns each byte that is not UTF-8 into U+FFFD, as Terraform reads it.
func unquote(quoted jsonspan.Value) string {
	content := quoted.Str()
	if !utf8.ValidString(content) {
		return string([]rune(content))
	}
	return content
}

// encode takes what decode gave, which cannot fail to encode.
func encode(value any) json.RawMessage {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(buffer.Bytes())
}
