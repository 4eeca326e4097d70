package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// readPair reads a source and a destination where no header says how they are separated.
func (f Format) readPair(at cursor) (record, error) {
	found, _, err := f.splitLoosely(at)
	if err != nil {
		return record{}, err
	}
	cells := found.filled()
	if len(cells) != 2 {
		return record{size: found.size}, fmt.Errorf("a row is a source and a destination, and this one has %d %s; "+
			"put double quotes around one that holds a separator, or add a header that names those two columns", len(cells), fields(len(cells)))
	}
	absent := make([]string, len(f.Columns)-2)
	return record{cells: append(cells, absent...), size: found.size}, nil
}

func fields(count int) string {
	if count == 1 {
		return "field"
	}
	return "fields"
}

// splitLoosely splits a record at the first kind of separator that it holds.
func (f Format) splitLoosely(at cursor) (found record, used *separator, err error) {
	// Indentation separates nothing.
	text := strings.TrimLeftFunc(at.text, isPadding)
	for _, used = range pairSeparators {
		if !used.mayEndFirstCell(text) {
			continue
		}
		found, err = splitter{separator: used, comments: f.Comments}.split(text)
		if err != nil || len(found.cells) < 2 {
			continue
		}
		isPadded := used == tab || used == gap
		if isPadded && len(found.filled()) < 2 {
			continue
		}
		if !endsInsideValue(found.cells[0], text) {
			break
		}
	}
	found.size += len(at.text) - len(text)
	return found, used, err
}

// mayEndFirstCell saves splitting a line at what it does not hold. Only a quoted cell can end on a later line.
func (s *separator) mayEndFirstCell(text string) bool {
	if s == space || strings.HasPrefix(text, `"`) {
		return true
	}
	line, _, _ := strings.Cut(text, "\n")
	return slices.ContainsFunc(s.spellings, func(spelling string) bool { return strings.Contains(line, spelling) })
}

var (
	anyKey     = lazy.Regexp(keyPattern)
	opensQuote = lazy.Regexp(`[\s,;|>→]"`)
)

// endsInsideValue reports a first cell that has run on into the second value, and stopped at a separator that is that value's own:
// the comma in `a.tfstate s3://b/k?ids=1,2`, or the semicolon in `a,"b;c"`.
func endsInsideValue(cell, text string) bool {
	if strings.HasPrefix(text, `"`) {
		return false
	}
	before, _, isURL := strings.Cut(cell, "://")
	if isURL && strings.Contains(before, " ") {
		return true
	}
	return strings.Contains(cell, `"`) && opensQuote().MatchString(anyKey().ReplaceAllString(cell, ""))
}

// skipTitle refuses a header that lies too far down to have been found, since it may swap the columns.
func (f Format) skipTitle(at cursor) (record, error) {
	if found, _ := f.headerAt(at); found != nil {
		return record{}, fmt.Errorf("this header has more than %d lines above it; move it up", mostTitleLines)
	}
	size, _ := f.examine(at)
	return record{size: size}, nil
}

// isTitle judges a line above the first pair. It allows a file's name among other words, as in "Exported from moves.xlsx on Monday".
func (f Format) isTitle(at cursor) bool {
	found, used, err := f.splitLoosely(at)
	cells := found.filled()
	isPair := err == nil && len(cells) == 2 && used != space && used != gap
	if isPair && (f.PlainValues || f.countValues(cells) > 0) {
		return false
	}
	words := strings.Fields(strings.Join(cells, " "))
	if err != nil {
		words = strings.Fields(at.firstLine())
	}
	first := slices.IndexFunc(words, f.IsValue)
	namesAFile := first > 0 && len(words) > 3 && f.countValues(words) == 1
	return first < 0 || namesAFile
}
