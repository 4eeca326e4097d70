package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// Row is one entry of a list.
type Row struct {
	Line int
	// Cells has one for each of the format's columns. It is empty where the file has none.
	Cells []string
}

// ErrNoHeader is returned for a format that needs a header, when the file has none.
var ErrNoHeader = errors.New("no header names its columns")

var (
	// decoration is a blank line, a table's rule or a Markdown fence.
	decoration   = lazy.Regexp("^(?:[-:|+=,;\\s]*|```\\w*)$")
	resourceType = lazy.Regexp(`^[a-z]+(?:_[a-z\d]+)+$`)
	cellError    = lazy.Regexp(`^#(?:NAME\?|REF!|VALUE!|N/A|NUM!|DIV/0!|#+)$`)
)

// IsCellError reports what a spreadsheet shows in place of a value that it could not compute.
func IsCellError(cell string) bool { return cellError().MatchString(cell) }

// Rows reads the rows that are sound, and notes the others as problems. Its error is for the file as a whole.
// Neither quotes a row, which may hold a secret.
func (f *File) Rows(format Format) ([]Row, error) {
	header, err := f.findHeader(format)
	if err != nil {
		return nil, err
	}
	if header == nil && !format.Pairs {
		return nil, fmt.Errorf("%s: %w", f.Name, ErrNoHeader)
	}
	at := cursor{f.Text, 1}
	if header != nil {
		at = header.body
	}
	var rows []Row
	for count := 0; at.text != ""; {
		var found record
		var err error
		switch line := Trim(at.firstLine()); {
		case decoration().MatchString(line):
		case header != nil:
			found, err = format.readRow(at, header)
		case format.startsComment(line):
		case count == 0 && format.isTitle(at):
			found, err = format.skipTitle(at)
		default:
			found, err = format.readPair(at)
		}
		if err == nil && !utf8.ValidString(strings.Join(found.cells, " ")) {
			err = errors.New("this line is not UTF-8; save the file as UTF-8")
		}
		if err != nil {
			f.Problem(at.line, err)
			count++
		} else if found.cells != nil {
			rows = append(rows, Row{at.line, found.cells})
			count++
		}
		if errors.Is(err, errQuote) {
			break // Where the next row starts is unknown.
		}
		if count > format.MaxRows {
			return nil, fmt.Errorf("%s has more than %d rows; split it", f.Name, format.MaxRows)
		}
		at = at.after(found.size)
	}
	return rows, nil
}

// readRow returns a record's cells in the format's order. A comment, a blank row and the header again have none.
func (f Format) readRow(at cursor, h *header) (record, error) {
	if line := Trim(at.firstLine()); f.startsComment(line) {
		isComment, err := f.isComment(line, h)
		if isComment || err != nil {
			return record{}, err
		}
	}
	reader := splitter{separator: h.separator}
	holdsOnlyPairs := f.Pairs && len(h.filled()) == 2
	if holdsOnlyPairs {
		reader.comments = f.Comments
	}
	found, err := reader.split(at.text)
	skipped := record{size: found.size}
	if err == nil && (len(found.filled()) == 0 || slices.EqualFunc(found.filled(), h.filled(), strings.EqualFold)) {
		return skipped, nil
	}
	keepsColumns := slices.Contains(columnSeparators, h.separator)
	if holdsOnlyPairs && (!keepsColumns || len(found.cells) < 2) {
		pair, pairErr := f.readPair(at)
		if pairErr == nil && h.layout[1] < h.layout[0] {
			slices.Reverse(pair.cells[:2])
		}
		if !keepsColumns || (pairErr == nil && f.countValues(pair.cells) == 2) {
			return pair, pairErr
		}
	}
	if err != nil {
		return record{}, err
	}
	if slices.ContainsFunc(found.wrapped, func(cell string) bool { return f.holdsRow(cell, h) }) {
		return skipped, errors.New(`a quote on this line opens a cell that holds the rows below it; remove the quote, or write a ditto mark as """"`)
	}
	if err := f.checkRow(found.cells, h); err != nil {
		return skipped, err
	}
	return record{cells: h.layout.pick(found.cells), size: found.size}, nil
}

// isComment judges a line under a header that starts as a comment does.
func (f Format) isComment(line string, h *header) (bool, error) {
	found, err := splitter{separator: h.separator}.split(line)
	if err != nil || len(found.cells) == 1 || strings.HasPrefix(line, "# ") || !strings.HasPrefix(line, "#") {
		return true, nil //nolint:nilerr // A comment may hold anything.
	}
	if IsCellError(found.cells[0]) {
		return false, nil
	}
	first := slices.Index(h.layout, 0)
	if h.cells[0] == "" || (first >= 0 && !f.Columns[first].AnyText) {
		return true, nil
	}
	return false, errors.New("this could be a comment or a row; put a space after the # to skip it, or double quotes around the first cell to read it")
}

func (f Format) isHeader(cells []string) bool {
	if slices.ContainsFunc(cells, f.IsValue) {
		return false
	}
	layout, _ := f.Layout(cells)
	return layout != nil
}

// holdsRow reports a cell of several lines that has swallowed a row, as the text between two ditto marks does.
func (f Format) holdsRow(cell string, h *header) bool {
	separator := h.separator.spellings[0]
	if strings.Count(cell, separator) < len(h.filled())-1 {
		return false
	}
	pieces := strings.Split(strings.ReplaceAll(cell, "\n", separator), separator)
	return slices.ContainsFunc(pieces[1:], func(piece string) bool { return f.IsValue(Trim(piece)) || isResourceType(Trim(piece)) })
}

// isResourceType is for a table that gives a type and a name in place of an address.
func isResourceType(cell string) bool { return resourceType().MatchString(cell) }

func (f Format) checkRow(cells []string, h *header) error {
	if f.isHeader(cells) {
		return errors.New("this looks like another header than the first; give each table its own file")
	}
	width := len(h.cells)
	if h.isEnclosed() {
		width--
	}
	if len(cells) > width && strings.Join(cells[width:], "") != "" {
		return fmt.Errorf("the header has %d columns and this row has %d; put double quotes around a cell that holds %s",
			h.width(len(h.cells)), h.width(len(cells)), h.separator.name)
	}
	if f.Pairs && slices.Contains(h.layout.pick(cells)[:2], "") {
		return errors.New("a row needs both a source and a destination")
	}
	return nil
}
