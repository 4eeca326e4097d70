package termtext

import (
	"io"
	"strings"
)

// Table lays out rows in aligned columns. It escapes every cell.
type Table struct {
	Indent string
	rows   [][]string
}

// Row adds a row.
func (t *Table) Row(cells ...string) { t.PaintedRow(nil, cells...) }

// PaintedRow adds a row whose cells go through paint, such as Style.Bold.
func (t *Table) PaintedRow(paint func(string) string, cells ...string) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = Line(cell)
		if paint != nil {
			row[i] = paint(row[i])
		}
	}
	t.rows = append(t.rows, row)
}

// Write prints the table, with no space at the ends of lines.
func (t *Table) Write(w io.Writer) error {
	var widths []int
	for _, row := range t.rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], Columns(cell))
		}
	}
	var out strings.Builder
	for _, row := range t.rows {
		line := t.Indent
		for i, cell := range row {
			line += cell + strings.Repeat(" ", widths[i]-Columns(cell)+2)
		}
		out.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}
