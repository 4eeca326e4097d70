package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const mostTitleLines = 99

// header is the record that names the columns.
type header struct {
	record
	separator *separator
	layout    Layout
	// body is where the rows start.
	body cursor
}

// isEnclosed reports a header with a bar at each end, outside which there are no columns.
func (h *header) isEnclosed() bool {
	return h.separator == bar && h.cells[0] == "" && h.cells[len(h.cells)-1] == ""
}

// width is the number of columns that a reader sees in a row of so many cells.
func (h *header) width(cells int) int {
	if h.isEnclosed() {
		return cells - 2
	}
	return cells
}

// cursor is a place in a file, at the start of a line.
type cursor struct {
	text string
	line int
}

func (c cursor) firstLine() string {
	line, _, _ := strings.Cut(c.text, "\n")
	return line
}

// after skips size bytes, and at least one line.
func (c cursor) after(size int) cursor {
	size = max(size, min(len(c.firstLine())+1, len(c.text)))
	return cursor{c.text[size:], c.line + strings.Count(c.text[:size], "\n")}
}

// HasHeader reports whether a line near the top names the format's columns.
func (f *File) HasHeader(format Format) bool {
	found, err := f.findHeader(format)
	return found != nil || err != nil
}

// findHeader returns nil if there is none. What is above a header is titles, unless it looks like a row.
func (f *File) findHeader(format Format) (*header, error) {
	var vague *header
	firstRow := 0
	at := cursor{f.Text, 1}
	for at.text != "" && at.line <= mostTitleLines+1 {
		found, err := format.headerAt(at)
		switch {
		case found != nil && firstRow > 0:
			return nil, fmt.Errorf("%s: this looks like a row, and the header is below it on line %d; move the header up, or put # before this line",
				f.Origin(firstRow), at.line)
		case err != nil:
			return nil, fmt.Errorf("%s: %w", f.Origin(at.line), err)
		case found != nil && format.isVague(found):
			vague = found
		case found != nil:
			return found, nil
		}
		size, isRow := format.examine(at)
		if isRow && vague != nil {
			break
		}
		if isRow {
			firstRow = cmp.Or(firstRow, at.line)
		}
		at = at.after(size)
	}
	return vague, nil
}

func (f Format) separators() []*separator {
	if f.Pairs {
		return pairSeparators
	}
	return columnSeparators
}

// headerAt returns nil unless the record at a place names the columns.
func (f Format) headerAt(at cursor) (*header, error) {
	for _, separator := range f.separators() {
		found, err := splitter{separator: separator}.split(at.text)
		if err != nil {
			continue // A title may hold anything.
		}
		if !slices.Contains(columnSeparators, separator) {
			found.cells = found.filled()
			// "From local to S3" is a title.
			if len(found.cells) != 2 {
				continue
			}
		}
		// Where no header is needed, a comment must not swap the columns. A lone # heads a column of row numbers.
		if f.Pairs && f.startsComment(found.cells[0]) && found.cells[0] != "#" {
			continue
		}
		layout, err := f.Layout(found.cells)
		if layout != nil {
			return &header{found, separator, layout, at.after(found.size)}, err
		}
	}
	return nil, nil
}

// isVague reports a header that may be a title, as "New layout, from the audit" is if a plainer one follows.
func (f Format) isVague(h *header) bool {
	if !f.Pairs {
		return false
	}
	isPlain := func(column int) bool { return f.Columns[column].Headings[0](headingWords(h.cells[h.layout[column]])) }
	return !isPlain(0) || !isPlain(1)
}

// examine returns the size of a record whose separator is not known, and whether it looks like a row.
func (f Format) examine(at cursor) (size int, isRow bool) {
	if f.startsComment(Trim(at.firstLine())) {
		return 0, false
	}
	for _, separator := range f.separators() {
		found, err := splitter{separator: separator, comments: f.Comments}.split(at.text)
		if err != nil {
			continue
		}
		size = max(size, found.size)
		cells := found.filled()
		if len(cells) < 2 {
			continue
		}
		values := f.countValues(cells)
		// A title may be a sentence that names a file or two.
		if separator == space {
			isRow = isRow || (len(cells) == 2 && values == 2)
		} else {
			isRow = isRow || f.IsValue(cells[0]) || values >= 2
		}
	}
	return size, isRow
}

func (f Format) countValues(cells []string) (count int) {
	for _, cell := range cells {
		if f.IsValue(cell) {
			count++
		}
	}
	return count
}

func (f Format) startsComment(text string) bool {
	return strings.HasPrefix(text, "#") || prefixWidth(text, f.Comments...) > 0
}
