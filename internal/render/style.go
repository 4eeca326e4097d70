package render

import (
	"io"
	"os"
	"unicode"

	"golang.org/x/term"
	"golang.org/x/text/width"

	"github.com/tfsurgeon/tfsurgeon/internal/lazy"
)

// Style colours text. The zero Style leaves it plain. It does not escape: pass
// text from a state through Line first.
type Style struct{ Colour bool }

// StyleFor colours only a terminal, and not with NO_COLOR, TERM=dumb or noColour.
func StyleFor(w io.Writer, noColour bool) Style {
	return Style{!noColour && os.Getenv("NO_COLOR") == "" && Redrawable(w)}
}

type descriptor interface{ Fd() uintptr }

// IsTerminal reports whether a stream is a terminal.
func IsTerminal(stream any) bool {
	f, ok := stream.(descriptor)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Redrawable reports whether a stream is a terminal on which a line can be drawn again.
func Redrawable(w io.Writer) bool { return IsTerminal(w) && os.Getenv("TERM") != "dumb" }

// Bold is for headings.
func (s Style) Bold(text string) string { return s.paint("1", text) }

// Dim is for asides.
func (s Style) Dim(text string) string { return s.paint("2", text) }

// Red is for errors and removals.
func (s Style) Red(text string) string { return s.paint("31", text) }

// Green is for success and additions.
func (s Style) Green(text string) string { return s.paint("32", text) }

// Yellow is for warnings and changes.
func (s Style) Yellow(text string) string { return s.paint("33", text) }

func (s Style) paint(code, text string) string {
	if !s.Colour || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

var painted = lazy.Regexp("\x1b\\[[0-9]+m")

// columns is how wide text is on a terminal.
func columns(text string) int {
	total := 0
	for _, r := range painted().ReplaceAllString(text, "") {
		total += runeColumns(r)
	}
	return total
}

func runeColumns(r rune) int {
	switch kind := width.LookupRune(r).Kind(); {
	case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		return 0
	case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
		return 2
	}
	return 1
}
