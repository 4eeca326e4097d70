package salvage

import (
	"bytes"
	"iter"
	"regexp"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// pattern is a regular expression that is tried only where a cheap test passes. Left
// to search by itself, it would start at every brace or quote, at a few MB a second.
type pattern struct {
	first    string   // what a match starts with
	next     []string // what follows that, after any white space
	anchored func() *regexp.Regexp
}

func newPattern(expression, first string, next ...string) pattern {
	return pattern{first, next, lazy.Regexp(`\A(?:` + expression + `)`)}
}

// matches yields the start and end of each match.
func (p pattern) matches(text []byte) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for from := 0; ; {
			at := bytes.Index(text[from:], []byte(p.first))
			if at < 0 {
				return
			}
			start := from + at
			from = start + len(p.first)
			if !p.follows(text[from:]) {
				continue
			}
			if match := p.anchored().FindIndex(text[start:]); match != nil {
				from = start + match[1]
				if !yield(start, from) {
					return
				}
			}
		}
	}
}

func (p pattern) follows(rest []byte) bool {
	rest = bytes.TrimLeft(rest, blank)
	for _, next := range p.next {
		if bytes.HasPrefix(rest, []byte(next)) {
			return true
		}
	}
	return false
}

// index returns where the first match starts, or the end of text.
func (p pattern) index(text []byte) int {
	for start := range p.matches(text) {
		return start
	}
	return len(text)
}
