package secret

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/dynamic"
)

const quotedMask = `"` + Mask + `"`

// unquote turns each byte that is not UTF-8 into U+FFFD, as Terraform reads it.
func unquote(quoted jsonspan.Value) string {
	content := quoted.Str()
	if !utf8.ValidString(content) {
		return string([]rune(content))
	}
	return content
}

// quote leaves < > and & alone, since the result may be shown as part of a longer string.
func quote(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return strings.TrimSuffix(out.String(), "\n")
}

// scalarText is the text of a string or a number, and otherwise "".
func scalarText(value jsonspan.Value) string {
	switch value.Kind() {
	case jsonspan.String:
		return unquote(value)
	case jsonspan.Number:
		return string(value)
	}
	return ""
}

// isEmpty reports a value that tells nothing, so that only a mark hides it.
func isEmpty(value jsonspan.Value) bool {
	switch value.Kind() {
	case jsonspan.String:
		return len(value) <= len(`"false"`) && tellsNothing(value.Str())
	case jsonspan.Array, jsonspan.Object:
		return len(bytes.TrimSpace(value[1:len(value)-1])) == 0
	}
	return value.Kind() != jsonspan.Number
}

// eachLeaf visits every string and number of the cursor's next value.
func eachLeaf(c *jsonspan.Cursor, doc []byte, visit func(jsonspan.Value)) {
	switch c.Kind() {
	case jsonspan.String, jsonspan.Number:
		visit(c.Value())
	case jsonspan.Array:
		for range c.Elements() {
			eachLeaf(c, doc, visit)
		}
	case jsonspan.Object:
		for key := range c.Members() {
			if string(key.Of(doc)) != `"type"` || !dynamic.StartsWithType(doc[c.Offset():]) {
				eachLeaf(c, doc, visit)
			}
		}
	}
}

// eachText is eachLeaf for the texts of a whole value.
func eachText(value []byte, visit func(string)) {
	eachLeaf(jsonspan.NewCursor(value), value, func(leaf jsonspan.Value) { visit(scalarText(leaf)) })
}
