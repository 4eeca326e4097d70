package inventory

import (
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/base/table"
)

// groupedNumber matches a number as a spreadsheet formats it.
const groupedNumber = `^\d{1,3}(,\d{3}){2,}(\.0+)?$|^\d{6,}[.,]0+$`

var (
	// A spreadsheet shows a long number in this form, and saves what it shows.
	rounded     = lazy.Regexp(`^\d([.,]\d+)?[eE]\+\d+$`)
	grouped     = lazy.Regexp(groupedNumber)
	textFormula = lazy.Regexp(`^="([^"]*)"$`)
)

func (l *list) readTable() error {
	if table.Trim(l.Text) == "" {
		return fmt.Errorf("%s is empty; it needs a header such as address,id and a row for each object", l.Name)
	}
	rows, err := l.Rows(format)
	if errors.Is(err, table.ErrNoHeader) {
		return fmt.Errorf("%s has no header that names its columns; add the line address,id or type,name,id, "+
			"with the rows' own separator: a comma, a semicolon or a tab", l.Name)
	}
	if err != nil {
		return err
	}
	for _, row := range rows {
		if cell := row.Cells[id]; isRewritten(cell) {
			l.Problem(row.Line, fmt.Errorf("the id %s looks like a spreadsheet's rewriting of it; "+
				"format the column as text and enter the ID again, or put ' before it if it is right", cell))
			continue
		}
		for i, cell := range row.Cells {
			row.Cells[i] = plainText(cell)
		}
		l.add(row.Line, rowOf(row.Cells))
	}
	return nil
}

func isRewritten(cell string) bool {
	return rounded().MatchString(cell) || grouped().MatchString(cell) || table.IsCellError(cell)
}

// plainText removes what tells a spreadsheet that a cell is text.
func plainText(cell string) string {
	if match := textFormula().FindStringSubmatch(cell); match != nil {
		return match[1]
	}
	return unguard(cell)
}
