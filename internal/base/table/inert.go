package table

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// splitFormula starts a formula where a spreadsheet splits cells at semicolons.
var splitFormula = lazy.Regexp(`;[\s"]*[-=+@]`)

// Inert puts a spreadsheet's mark of plain text before a cell that would be a formula. One that would act on a
// terminal, or lose its spaces, is also quoted as in Go.
func Inert(cell string) string {
	isHidden := func(r rune) bool { return !strconv.IsPrint(r) || r == utf8.RuneError }
	splits := strings.Contains(cell, ";") && splitFormula().MatchString(cell)
	switch {
	case cell != Trim(cell) || strings.ContainsFunc(cell, isHidden) || splits:
		return "'" + strings.ReplaceAll(strconv.Quote(cell), ";", `\x3b`)
	case cell != "" && strings.ContainsRune("-=+@", rune(cell[0])):
		return "'" + cell
	}
	return cell
}
