package inventory

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/lazy"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// groupedNumber matches a number as a spreadsheet formats it.
const groupedNumber = `^\d{1,3}(,\d{3}){2,}(\.0+)?$|^\d{6,}[.,]0+$`

var (
	// A spreadsheet shows a long number in this form, and saves what it shows.
	rounded     = lazy.Regexp(`^\d([.,]\d+)?[eE]\+\d+$`)
	grouped     = lazy.Regexp(groupedNumber)
	cellError   = lazy.Regexp(`^#(NAME\?|REF!|VALUE!|N/A|NUM!|DIV/0!|#+)$`)
	textFormula = lazy.Regexp(`^="([^"]*)"$`)
	tableRule   = lazy.Regexp(`^[-:|+= ]+$`)
)

// table is how a file's lines split into cells.
type table struct {
	separator rune
	layout    layout
	width     int
}

func (l *list) readTable(text []byte) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return fmt.Errorf("%s is empty; it needs a header such as address,id and a row for each object", l.name)
	}
	t, skipped, body, err := l.findHeader(text)
	if err != nil {
		return err
	}
	// A record is one line, or several while a quoted cell is open.
	lines := strings.Split(string(body), "\n")
	for i := 0; i < len(lines) && len(l.rows) <= MaxRows; i++ {
		line, record := skipped+i+1, lines[i]
		first, _, _ := strings.Cut(trim(record), string(t.separator))
		if strings.HasPrefix(first, "#") && !cellError().MatchString(first) && t.layout[id] != 0 || strings.HasPrefix(first, "# ") || tableRule().MatchString(record) {
			continue
		}
		cells, err := split(record, t.separator)
		if errors.Is(err, csv.ErrQuote) {
			end := i
			for quotes := strings.Count(record, `"`); quotes%2 == 1 && end+1 < len(lines); quotes += strings.Count(lines[end], `"`) {
				end++
			}
			if cells, err = split(strings.Join(lines[i:end+1], "\n"), t.separator); err == nil {
				i = end
			}
		}
		if err != nil {
			l.problem(line, errors.New(`a quoted cell does not end where it should; write a quote inside one as ""`))
			break // where the next row starts is unknown
		}
		if row, isRow, err := t.row(cells); err != nil {
			l.problem(line, err)
		} else if isRow {
			l.add(line, row)
		}
	}
	return nil
}

// Cells splits one line of a table as people save them, and trims each cell. A table's rule has none.
func Cells(line string, separator rune) ([]string, error) {
	if tableRule().MatchString(line) {
		return nil, nil
	}
	cells, err := split(line, separator)
	for i, cell := range cells {
		cells[i] = trim(cell)
	}
	return cells, err
}

// split reads one record. It allows a bare quote only in a cell that does not start with one.
func split(record string, separator rune) ([]string, error) {
	read := func(lazy bool) ([]string, error) {
		reader := csv.NewReader(strings.NewReader(record))
		reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator, lazy, separator != '\t'
		return reader.Read()
	}
	record = strings.TrimRight(record, " ")
	cells, err := read(false)
	if errors.Is(err, csv.ErrBareQuote) && strings.Count(record, `"`)%2 == 1 && strings.Contains(record, string(separator)+`"`) {
		return nil, csv.ErrQuote
	}
	if errors.Is(err, csv.ErrBareQuote) {
		return read(true)
	}
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	return cells, err
}

// findHeader returns the table, the number of lines up to its first row, and the text from there.
func (l *list) findHeader(text []byte) (t table, skipped int, body []byte, err error) {
	const mostTitleLines = 100
	body, firstObject := text, 0
	for line := range bytes.Lines(text) {
		if skipped, body = skipped+1, body[len(line):]; skipped > mostTitleLines {
			break
		}
		for _, separator := range ",;\t|" {
			cells, _ := split(strings.TrimSuffix(string(line), "\n"), separator) // a title may hold anything
			layout, err := newLayout(cells)
			switch {
			case layout.complete() && err != nil:
				return t, 0, nil, fmt.Errorf("%s: %w", l.origin(skipped), err)
			case layout.complete() && firstObject > 0:
				return t, 0, nil, fmt.Errorf("%s: this looks like an object, and the header is below it on line %d; move the header up", l.origin(firstObject), skipped)
			case layout.complete():
				return table{separator, layout, len(cells)}, skipped, body, nil
			case len(cells) > 1 && trim(cells[1]) != "" && isAddress(cells[0]):
				firstObject = cmp.Or(firstObject, skipped)
			}
		}
	}
	return t, 0, nil, fmt.Errorf("%s has no header that names its columns; add the line address,id or type,name,id, "+
		"with the rows' own separator: a comma, a semicolon or a tab", l.name)
}

func isAddress(cell string) bool {
	addr, err := statefile.ParseAddr(trim(cell))
	return err == nil && strings.Contains(addr.Type, "_")
}

// row reads a record, unless it is blank or the header again.
func (t table) row(cells []string) (row Row, isRow bool, err error) {
	filled := func(cell string) bool { return trim(cell) != "" }
	if again, _ := newLayout(cells); !slices.ContainsFunc(cells, filled) || again == t.layout {
		return row, false, nil
	} else if again.complete() && again[id] >= 0 && again[id] != t.layout[id] {
		return row, false, errors.New("this header has other columns than the first; give each table its own file")
	}
	if len(cells) > t.width && slices.ContainsFunc(cells[t.width:], filled) {
		return row, false, fmt.Errorf("the header has %d columns and this row has %d; put double quotes around a cell that holds %q", t.width, len(cells), t.separator)
	}
	row = t.layout.row(func(f field, position int) string {
		if position >= len(cells) {
			return ""
		}
		cell, guarded := unguard(trim(cells[position]))
		if match := textFormula().FindStringSubmatch(cell); match != nil && !guarded {
			return match[1]
		}
		if f == id && !guarded && (rounded().MatchString(cell) || grouped().MatchString(cell) || cellError().MatchString(cell)) {
			err = fmt.Errorf("the id %s looks like a spreadsheet's rewriting of it; format the column as text and enter the ID again, or put ' before it if it is right", cell)
		}
		return cell
	})
	return row, true, err
}
