package op

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// LiteralAt returns one printable line that a Set would read as the value at path. Nothing is masked.
func LiteralAt(o *statefile.Object, path statefile.Path) Literal {
	raw, _ := o.Attribute(path)
	value := jsonspan.Value(raw)
	if _, typed := dynamicType(value); typed && looksDynamic(o, path, value) {
		value = value.Key("value")
	}
	unprintable := func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }
	if value.Kind() == jsonspan.String && !strings.ContainsFunc(value.Str(), unprintable) {
		return Literal{Text: value.Str(), Reading: AsString}
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, value) // It fails only for an absent value, which leaves the line empty.
	var line strings.Builder
	for _, r := range compact.String() {
		if !unprintable(r) {
			line.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&line, `\u%04x`, unit)
		}
	}
	return Literal{Text: line.String(), Reading: AsJSON}
}

// InStoredType reports whether path leads into the type that a dynamic value is stored with. Set would take it for a key of the value.
func InStoredType(o *statefile.Object, path statefile.Path) bool {
	for i := 1; i < len(path); i++ {
		if owner, _ := o.Attribute(path[:i]); looksDynamic(o, path[:i], jsonspan.Value(owner)) {
			return path[i] == typeStep
		}
	}
	return false
}
