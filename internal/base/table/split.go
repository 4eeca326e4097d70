package table

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// A separator is what stands between two cells.
type separator struct {
	name string
	// spellings are what it starts with. The many kinds of space are not listed.
	spellings []string
}

var (
	tab       = &separator{"a tab", []string{"\t"}}
	semicolon = &separator{"a semicolon", []string{";"}}
	bar       = &separator{"a |", []string{"|"}}
	comma     = &separator{"a comma", []string{","}}
	arrow     = &separator{"an arrow", []string{"->", "=>", "→"}}
	gap       = &separator{"two spaces", []string{"  "}}
	space     = &separator{"a space", nil}

	// columnSeparators keep an empty cell in its place, so they can carry any number of columns.
	columnSeparators = []*separator{comma, semicolon, tab, bar}
	// pairSeparators are in the order of trial: a URL may hold a comma, and a path a space.
	pairSeparators = []*separator{tab, semicolon, bar, arrow, comma, gap, space}
)

// width returns the length of the separator that text starts with, or 0.
func (s *separator) width(text string) int {
	width := prefixWidth(text, s.spellings...)
	if s == space || (s == gap && width > 0) {
		return len(text) - len(strings.TrimLeftFunc(text, isPadding))
	}
	return width
}

func prefixWidth(text string, prefixes ...string) int {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return len(prefix)
		}
	}
	return 0
}

func isPadding(r rune) bool { return r != '\n' && unicode.IsSpace(r) }

// Trim drops the spaces around a cell, and the invisible characters that come with text copied from a web page.
func Trim(cell string) string {
	return strings.TrimFunc(cell, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("\u200b\u200e\u200f\ufeff", r)
	})
}

// keyPattern is a quoted key in brackets: as it is typed, escaped for a shell, or after a word processor.
const keyPattern = `\[(?:"(?:[^"\\\n]|\\.)*"|\\"[^"\n]*\\"|[“”„‘’][^"\[\]\n]*[“”‘’])\]`

var (
	key        = lazy.Regexp(`^` + keyPattern)
	escapedKey = lazy.Regexp(`^\[\\"[^"\n]*\\"\]`)

	errQuote = errors.New(`a quoted cell does not end where it should; write a quote inside one as ""`)
)

// A record is one line, or several while a quoted cell is open.
type record struct {
	cells []string
	// size is its length in the text, with its line ending.
	size int
	// wrapped holds the cells that run over several lines, untrimmed.
	wrapped []string
}

func (r record) filled() []string {
	return slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool {
		return cell == "" || slices.Contains(arrow.spellings, cell)
	})
}

// A splitter reads RFC 4180 records. Unlike encoding/csv, it keeps a typed key such as ["a,b"] in one
// cell, takes separators of several characters, and allows a bare quote without allowing an unclosed cell.
type splitter struct {
	separator *separator
	// comments end a record where a space is before them.
	comments []string
	// isMarkdown is set while a row of a Markdown table is read.
	isMarkdown bool
}

// split reads the record that text starts with.
func (s splitter) split(text string) (record, error) {
	var found record
	s.isMarkdown = s.separator == bar && isMarkdownRow(text)
	rest := text
	for {
		cell, after, err := s.cell(rest)
		if err != nil {
			return record{}, err
		}
		if strings.Contains(cell, "\n") {
			found.wrapped = append(found.wrapped, cell)
		}
		found.cells = append(found.cells, s.plain(Trim(cell)))
		if s.endsRecord(after) {
			_, after, _ = strings.Cut(after, "\n")
			found.size = len(text) - len(after)
			return found, nil
		}
		rest = after[s.separator.width(after):]
	}
}

func (s splitter) plain(cell string) string {
	switch {
	case s.isMarkdown:
		return markdownText(cell)
	case s.separator == bar:
		return Unwrap(cell, "`")
	}
	return cell
}

// Unwrap takes a mark off both ends of a cell that has it at both.
func Unwrap(cell, mark string) string {
	inner, opens := strings.CutPrefix(cell, mark)
	inner, closes := strings.CutSuffix(inner, mark)
	if opens && closes {
		return inner
	}
	return cell
}

func (s splitter) endsRecord(text string) bool {
	if text == "" || text[0] == '\n' {
		return true
	}
	// The space that separates words may be a long one. Any other separator is met one space at a time.
	padding := prefixWidth(text, " ", "\t")
	if s.separator == space || s.separator == gap {
		padding = max(padding, s.separator.width(text))
	}
	return padding > 0 && prefixWidth(text[padding:], s.comments...) > 0
}

func (s splitter) endsCell(text string) bool {
	return s.separator.width(text) > 0 || s.endsRecord(text)
}

// skipPadding stops at the end of a cell.
func (s splitter) skipPadding(text string) string {
	for !s.endsCell(text) {
		r, size := utf8.DecodeRuneInString(text)
		if !isPadding(r) {
			break
		}
		text = text[size:]
	}
	return text
}

// cell returns the cell that text starts with, and the text from the separator or the line ending after it.
func (s splitter) cell(text string) (cell, rest string, err error) {
	text = s.skipPadding(text)
	if inside, isQuoted := strings.CutPrefix(text, `"`); isQuoted {
		return s.quotedCell(inside)
	}
	end := 0
	for isWordByte(text, end) || !s.endsCell(text[end:]) {
		step := 1
		if text[end] == '[' {
			step = max(step, len(key().FindString(text[end:])))
		}
		if s.isMarkdown && strings.HasPrefix(text[end:], `\|`) {
			step = len(`\|`)
		}
		end += step
	}
	return text[:end], text[end:], nil
}

// isWordByte spares most of a cell the search for separators.
func isWordByte(text string, at int) bool {
	if at == len(text) {
		return false
	}
	b := text[at]
	return ('a' <= b && b <= 'z') || ('0' <= b && b <= '9') || b == '_' || b == '.'
}

func (s splitter) quotedCell(text string) (cell, rest string, err error) {
	for end := 0; end < len(text); end++ {
		switch {
		case strings.HasPrefix(text[end:], `[\"`):
			end += max(len(escapedKey().FindString(text[end:]))-1, 0)
		case strings.HasPrefix(text[end:], `""`):
			end++
		case text[end] == '"':
			rest = s.skipPadding(text[end+1:])
			if !s.endsCell(rest) {
				return "", "", errQuote
			}
			return strings.ReplaceAll(text[:end], `""`, `"`), rest, nil
		}
	}
	return "", "", errQuote
}
