package salvage

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

const blank = " \t\r\n"

func lineAt(text []byte, offset int) int { return bytes.Count(text[:offset], []byte("\n")) + 1 }

// Windows1252 decodes a byte. The five that the code page lacks keep their numbers, as in Windows, so that no two become alike.
func Windows1252(b byte) rune {
	if char := charmap.Windows1252.DecodeByte(b); char != utf8.RuneError {
		return char
	}
	return rune(b)
}

// asUTF8 reads stray bytes as Windows-1252. Terraform would make each one U+FFFD, for good.
func (r *Reading) asUTF8(text []byte, firstLine int) []byte {
	if utf8.Valid(text) {
		return text
	}
	out := make([]byte, 0, len(text)+len(text)/8)
	first := -1
	for i := 0; i < len(text); {
		char, size := utf8.DecodeRune(text[i:])
		if char == utf8.RuneError && size == 1 {
			char = Windows1252(text[i])
			if first < 0 {
				first = i
			}
		}
		out = utf8.AppendRune(out, char)
		i += size
	}
	r.note(NotUTF8, firstLine-1+lineAt(text, first), "some characters are not UTF-8; Terraform would replace them, which changes keys and values",
		"read them as Windows-1252 (Latin-1), and store them as UTF-8")
	return out
}

var (
	// A raw escape character is never part of JSON.
	colourCode = lazy.Regexp("\x1b\\[[0-9;?]*[A-Za-z]")
	firstField = lazy.Regexp(`^\s*` + topField)
)

// withoutPrefixes removes colour codes, and what a log put before each line. Line numbers stay.
func (r *Reading) withoutPrefixes(text []byte) []byte {
	const message, cure = "the state was copied from a log or a terminal, and Terraform stops at the first prefix with a syntax error", "remove them"
	if at := colourCode().FindIndex(text); at != nil {
		r.note(LinePrefix, lineAt(text, at[0]), message, cure)
		text = colourCode().ReplaceAll(text, nil)
	}
	prefix, number := commonPrefix(text)
	if prefix == nil {
		return text
	}
	r.note(LinePrefix, number, message, cure)
	out := make([]byte, 0, len(text))
	for line := range bytes.Lines(text) {
		rest, _ := cutLike(line, prefix)
		out = append(out, rest...)
	}
	return out
}

// commonPrefix finds what stands before both a state's opening brace and its first field.
func commonPrefix(text []byte) (prefix []byte, number int) {
	const longest = 512 // every line is compared with it
	for line := range bytes.Lines(text) {
		if rest, like := cutLike(line, prefix); len(prefix) > 0 && like && firstField().Match(rest) {
			return prefix, number
		}
		var opens bool
		prefix, opens = bytes.CutSuffix(bytes.TrimRight(line, blank), []byte("{"))
		if !opens || len(prefix) > longest || len(bytes.TrimSpace(prefix)) == 0 {
			prefix = nil
		}
		number++
	}
	return nil, 0
}

// cutLike removes a prefix that differs from the model only in its numbers, as times do.
func cutLike(line, model []byte) (rest []byte, like bool) {
	const digits = "0123456789"
	isDigit := func(b byte) bool { return '0' <= b && b <= '9' }
	for rest = line; len(model) > 0; {
		switch {
		case len(rest) > 0 && isDigit(model[0]) && isDigit(rest[0]):
			model = bytes.TrimLeft(model, digits)
			rest = bytes.TrimLeft(rest, digits)
		case len(rest) > 0 && model[0] == rest[0]:
			model = model[1:]
			rest = rest[1:]
		default:
			return line, false
		}
	}
	return rest, true
}
