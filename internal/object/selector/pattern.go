package selector

import (
	"iter"
	"regexp"
	"strings"
	"unicode/utf8"
)

// literals returns the text before, between and after the wildcards of a pattern, in which \* is a star.
func literals(pattern string) (parts []string) {
	var literal strings.Builder
	for i := 0; i < len(pattern); i++ {
		switch {
		case pattern[i] == '*':
			parts = append(parts, literal.String())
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
	return append(parts, literal.String())
}

// mayStandForOtherBytes reports a literal with U+FFFD or bytes that are not UTF-8, which an expression takes for equal.
func mayStandForOtherBytes(literal string) bool { return strings.ContainsRune(literal, utf8.RuneError) }

// wildcard compiles a pattern in which * stands for any text. It returns nil if there is no wildcard.
func wildcard(pattern string) *regexp.Regexp {
	parts := literals(pattern)
	if len(parts) == 1 {
		return nil
	}
	for i, literal := range parts {
		parts[i] = regexp.QuoteMeta(literal)
	}
	// Quoted text always compiles, once it is valid UTF-8.
	return regexp.MustCompile(strings.ToValidUTF8("(?s)^"+strings.Join(parts, "(.*)")+"$", "\ufffd"))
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
			at += len(prefix)
			stops = ".["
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
func Text(pattern, text string) bool { return Fitting(pattern)(text) }

// Fitting is Text for one pattern and many texts.
func Fitting(pattern string) func(text string) bool {
	if expression := wildcard(pattern); expression != nil {
		return expression.MatchString
	}
	literal := unescapeStars(pattern)
	return func(text string) bool { return text == literal }
}
