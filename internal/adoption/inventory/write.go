package inventory

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/base/table"
)

// Column is a descriptive column, which Read ignores. It has a value for each row.
type Column struct {
	Name   string
	Values []string
}

// Write prints rows as CSV that is inert in a spreadsheet and on a terminal, and that Read reads back
// exactly. The address, identity and provider columns appear only if a row has one.
func Write(w io.Writer, rows []Row, extra ...Column) error {
	var columns []Column
	add := func(name string, always bool, cell func(Row) string) {
		column := Column{Name: name}
		for _, row := range rows {
			column.Values, always = append(column.Values, cell(row)), always || cell(row) != ""
		}
		if always {
			columns = append(columns, column)
		}
	}
	typed := len(rows) == 0 || slices.ContainsFunc(rows, func(r Row) bool { return r.Type != "" })
	add("address", false, func(r Row) string { return r.Address })
	add("type", typed, func(r Row) string { return r.Type })
	add("name", typed, func(r Row) string { return r.Name })
	add("id", true, func(r Row) string { return r.ID })
	add("identity", false, func(r Row) string { return string(r.Identity) })
	add("provider", false, func(r Row) string { return r.Provider })

	records := make([][]string, len(rows)+1)
	for _, column := range append(columns, extra...) {
		cells := make([]string, len(records))
		cells[0] = column.Name
		copy(cells[1:], column.Values)
		for i, cell := range cells {
			records[i] = append(records[i], guard(cell))
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}

// fragile is a cell that would be taken for a formula, a comment or a guarded cell, or rewritten as a number.
var fragile = lazy.Regexp(`^[-=+@#']|^0\d+$|^\d{12,}$|^[\d.,]+[eE][-+]?\d+$|` + groupedNumber)

// guard puts a spreadsheet's mark of plain text before a cell that needs it.
func guard(cell string) string {
	inert := table.Inert(cell)
	if inert == cell && fragile().MatchString(cell) {
		return "'" + cell
	}
	return inert
}

// unguard undoes guard.
func unguard(cell string) string {
	rest, marked := strings.CutPrefix(cell, "'")
	if marked && fragile().MatchString(rest) {
		return rest
	}
	if marked && strings.HasPrefix(rest, `"`) {
		if text, err := strconv.Unquote(rest); err == nil {
			return text
		}
	}
	return cell
}
