package match

import (
	"iter"
	"regexp"
	"strings"
)

// wildcard compiles a pattern in which * stands for any text, and \* for a star.
// It returns nil if there is no wildcard.
func wildcard(pattern string) *regexp.Regexp {
	var expression, literal strings.Builder
	for i := 0; i < len(pattern); i++ {
		switch {
		case pattern[i] == '*':
			expression.WriteString(regexp.QuoteMeta(literal.String()) + "(.*)")
			literal.Reset()
		case strings.HasPrefix(pattern[i:], `\*`):
			literal.WriteByte('*')
			i++
		case strings.HasPrefix(pattern[i:], `\\`):
			literal.WriteString(`\\`)
			i++
		default:
			literal.WriteByte(pattern[i])
		}
	}
	if expression.Len() == 0 {
		return nil
	}
	// Quoted text always compiles, once it is valid UTF-8.
	return regexp.MustCompile(strings.ToValidUTF8("(?s)^"+expression.String()+regexp.QuoteMeta(literal.String())+"$", "\ufffd"))
}

// unescapeStars turns \* into a star, and leaves a key's other escapes alone.
var unescapeStars = strings.NewReplacer(`\\`, `\\`, `\*`, `*`).Replace

// unquote gives what is left of an address after a shell has been at its quotes.
var unquote = strings.NewReplacer(`"`, "", `'`, "", `\`, "").Replace

// scopes yields each start of an instance's address that is itself an address,
// longest first: the instance, its resource, then every module instance and call.
func scopes(address string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var buffer [8]int
		ends := scopeEnds(address, buffer[:0])
		for i := len(ends) - 1; i >= 0; i-- {
			if !yield(address[:ends[i]]) {
				return
			}
		}
	}
}

func scopeEnds(address string, ends []int) []int {
	const prefix = "module."
	for at := 0; at < len(address); at++ {
		stops := "["
		if strings.HasPrefix(address[at:], prefix) {
			at, stops = at+len(prefix), ".["
		}
		length := strings.IndexAny(address[at:], stops)
		if length < 0 {
			return append(ends, len(address))
		}
		at += length
		ends = append(ends, at)
		if address[at] == '[' {
			at = keyEnd(address, at)
			ends = append(ends, at)
		}
	}
	return ends
}

// keyEnd returns the position after the bracket that closes the key at start.
func keyEnd(address string, start int) int {
	quoted := false
	for i := start; i < len(address); i++ {
		switch c := address[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == ']' && !quoted:
			return i + 1
		}
	}
	return len(address)
}

// Text reports whether all of text fits a pattern, which need hold no wildcard.
func Text(pattern, text string) bool {
	if expression := wildcard(pattern); expression != nil {
		return expression.MatchString(text)
	}
	return unescapeStars(pattern) == text
}
