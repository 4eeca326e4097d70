// Package movelist reads the moves of `mv --from`: a table, a pair on each line, or a shell script.
package movelist

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/base/table"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
)

var format = table.Format{
	Columns:  []table.Column{table.Source, table.Destination},
	IsValue:  looksLikeAddress,
	MaxRows:  1_000_000,
	Pairs:    true,
	Comments: []string{"#", "//"},
}

// addressStart also matches the root module, but not a number such as 1.5.
var addressStart = lazy.Regexp(`^\.$|^[\pL_][\pL\d_-]*\.[\pL\d_$-]+($|[.\[{])`)

func looksLikeAddress(cell string) bool {
	isPattern := strings.Contains(cell, "*")
	return isPattern || addressStart().MatchString(address(cell))
}

// Read returns the moves in the order of their lines. The error lists every bad line.
func Read(name string, data []byte) ([]op.Pair, error) {
	file, err := table.Open(name, data)
	if err != nil {
		return nil, err
	}
	var scripted []table.Row
	if isScript(file) {
		scripted = takeCommands(file)
		checkIndependent(file, scripted)
	}
	listed, err := file.Rows(format)
	if err != nil {
		return nil, err
	}
	if err := file.Err(); err != nil {
		return nil, err
	}
	rows := slices.Concat(scripted, listed)
	if len(rows) == 0 {
		return nil, errors.New(name + " holds no moves; write one a line, as SOURCE DESTINATION")
	}
	slices.SortStableFunc(rows, func(a, b table.Row) int { return cmp.Compare(a.Line, b.Line) })
	pairs := make([]op.Pair, len(rows))
	for i, row := range rows {
		pairs[i] = op.Pair{From: address(row.Cells[0]), To: address(row.Cells[1]), Origin: file.Origin(row.Line)}
	}
	return pairs, nil
}

// address undoes the quoting that comes with an address copied from a terminal or a document.
func address(cell string) string {
	cell = table.Unwrap(table.Unwrap(cell, "`"), "'")
	// PowerShell and cmd.exe need a backslash before each quote, even inside quotes.
	if strings.Contains(cell, `[\"`) && !strings.Contains(cell, `["`) {
		return strings.ReplaceAll(cell, `\"`, `"`)
	}
	return cell
}
