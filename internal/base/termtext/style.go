package termtext

import (
	"io"
	"os"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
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

// Columns is how wide text is on a terminal.
func Columns(text string) int { return ansi.StringWidth(text) }

// Width returns how many columns a terminal has now.
func Width(w io.Writer) int {
	const usual = 80
	f, ok := w.(descriptor)
	if !ok {
		return usual
	}
	width, _, err := term.GetSize(int(f.Fd()))
	if err != nil || width <= 0 {
		return usual
	}
	return width
}
