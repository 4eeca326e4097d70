// Package twin corrupts a skeleton so that it names an object that does not
// exist. A provider that loses the twin and keeps the skeleton really looked.
package twin

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// limit bounds the reads that one proof costs.
const limit = 5

// corruptedLength is how many characters of a text are changed.
const corruptedLength = 4

// Twin is a skeleton with one value corrupted.
type Twin struct {
	Name  string // of the corrupted attribute
	Value any
}

var (
	// A provider may connect to these, and must not be sent to a made-up host with the user's credentials.
	location = lazy.Regexp(`(^|_)(region|location|endpoint|host|hostname|server|address|url|uri)s?($|_|\.)`)
	bareURL  = lazy.Regexp(`^\w+://[^/]*/*$`)
)

// Of makes twins that each corrupt one of the named attributes, in that order.
func Of(attributes attr.Object, names []string) []Twin {
	var twins []Twin
	for _, name := range names {
		if location().MatchString(name) || len(twins) == limit {
			continue
		}
		if corrupted := corruptAll(attributes[name]); !attr.Equal(corrupted, attributes[name]) {
			twins = append(twins, Twin{name, corrupted})
		}
	}
	return twins
}

// QuotedIn reports whether a message holds the corrupted text, and so is about this twin.
func (t Twin) QuotedIn(message string) bool {
	text, _ := t.Value.(string)
	return len(text) >= corruptedLength && strings.Contains(message, text)
}

func corruptAll(v any) any {
	return attr.Map(v, nil, func(at statefile.Path, leaf any) any {
		if text, ok := leaf.(string); ok && !location().MatchString(attr.LastName(at)) {
			return corrupt(text)
		}
		return leaf
	})
}

// corrupt changes the end of a text and keeps its format, so that the provider
// looks it up and does not reject it out of hand.
func corrupt(text string) string {
	if bareURL().MatchString(text) {
		return text
	}
	if document, err := attr.Decode([]byte(text)); err == nil && strings.HasPrefix(strings.TrimSpace(text), "{") {
		if corrupted := corruptAll(document); !attr.Equal(corrupted, document) {
			data, _ := json.Marshal(corrupted) // It was JSON a moment ago.
			return string(data)
		}
		return text
	}
	chars := []byte(text)
	changed := 0
	for i, c := range slices.Backward(chars) {
		next := shift(c)
		if changed == corruptedLength || (next == c && (changed > 0 || (c == '/' && strings.Contains(text, "://") && i < len(chars)-1))) {
			break
		}
		chars[i] = next
		if next != c {
			changed++
		}
	}
	return string(chars)
}

// shift moves a character within its class, so that hexadecimal stays hexadecimal.
func shift(c byte) byte {
	for _, class := range []string{"123456789", "abcdef", "ABCDEF", "ghijklmnopqrstuvwxyz", "GHIJKLMNOPQRSTUVWXYZ"} {
		if i := strings.IndexByte(class, c); i >= 0 {
			return class[(i+5)%len(class)]
		}
	}
	if c == '0' {
		return '7'
	}
	return c
}
