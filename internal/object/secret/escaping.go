package secret

import (
	"html"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// This file finds a known secret where a template has escaped it. Templates differ in which
// characters they escape, so the text is unescaped, and the secret is not spelled in every way.

// mostEscapings is how often a text is taken to have been escaped in one way.
const mostEscapings = 3

// escaping is one language's way to write a character that it would otherwise act on.
type escaping struct {
	// start is what each escape starts with.
	start string
	// read returns what the escape at the start of text stands for, and its length: 0 if it is none.
	read func(text string) (plain string, length int)
}

var escapings = []escaping{
	{"&", readEntity},           // XML and HTML
	{`\`, readPunctuation},      // shells, JSON, properties and regular expressions
	{`\u`, readCodePoint},       // JSON and properties
	{"%", readPercent},          // URLs
	{"`", readPunctuation},      // PowerShell
	fixedEscaping("$$", "$"),    // Compose and make
	fixedEscaping("%%", "%"),    // systemd and batch files
	fixedEscaping(`'"'"'`, "'"), // shells
}

func fixedEscaping(escape, plain string) escaping {
	return escaping{escape, func(string) (string, int) { return plain, len(escape) }}
}

func readPunctuation(text string) (string, int) {
	escaped := byteAt(text, 1)
	if escaped < ' ' || escaped > '~' || isAlnum(escaped) {
		return "", 0
	}
	return text[1:2], 2
}

func readCodePoint(text string) (string, int) {
	const length = len(`\u0000`)
	code, err := strconv.ParseUint(text[2:min(len(text), length)], 16, 16)
	if err != nil || len(text) < length {
		return "", 0
	}
	return string(rune(code)), length
}

func readPercent(text string) (string, int) {
	const length = len("%00")
	plain, err := url.PathUnescape(text[:min(len(text), length)])
	if err != nil {
		return "", 0
	}
	return plain, length
}

func readEntity(text string) (string, int) {
	const longest = len("&#x10ffff;")
	length := strings.IndexByte(text[:min(len(text), longest)], ';') + 1
	plain := html.UnescapeString(text[:length])
	if len(plain) >= length {
		return "", 0
	}
	return plain, length
}

// find returns the spans of text in which search finds something once the escapes are undone, up to so many times.
func (e escaping) find(text string, search func(string) []span, times int) []span {
	if times == 0 || !strings.Contains(text, e.start) {
		return nil
	}
	plain, offsets := e.undo(text)
	if len(offsets.plain) == 0 {
		return nil
	}
	spans := append(search(plain), e.find(plain, search, times-1)...)
	for i, found := range spans {
		spans[i] = span{offsets.inEscaped(found.start), offsets.inEscaped(found.end)}
	}
	return spans
}

// escapeEnds holds where each escape ends, in the plain text and in the escaped one.
type escapeEnds struct{ plain, escaped []int }

func (ends escapeEnds) inEscaped(offset int) int {
	passed, _ := slices.BinarySearch(ends.plain, offset+1)
	if passed == 0 {
		return offset
	}
	return ends.escaped[passed-1] + offset - ends.plain[passed-1]
}

func (e escaping) undo(text string) (string, escapeEnds) {
	var out strings.Builder
	var ends escapeEnds
	done := 0
	for at := next(text, 0, e.start); at >= 0; at = next(text, max(done, at+1), e.start) {
		plain, length := e.read(text[at:])
		if length == 0 {
			continue
		}
		out.WriteString(text[done:at])
		out.WriteString(plain)
		done = at + length
		ends.plain = append(ends.plain, out.Len())
		ends.escaped = append(ends.escaped, done)
	}
	if done == 0 {
		return text, ends
	}
	out.WriteString(text[done:])
	return out.String(), ends
}
