package ui

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
)

// The styles use only the terminal's own palette, whose pale colours the frame darkens on a light
// background. Colour never carries a meaning alone, since NO_COLOR removes it.
var (
	Bold    = lipgloss.NewStyle().Bold(true)
	Dim     = lipgloss.NewStyle().Faint(true)
	Reverse = lipgloss.NewStyle().Reverse(true)
	Red     = lipgloss.NewStyle().Foreground(lipgloss.Red)
	Green   = lipgloss.NewStyle().Foreground(lipgloss.Green)
	Yellow  = lipgloss.NewStyle().Foreground(lipgloss.Yellow)
	Blue    = lipgloss.NewStyle().Foreground(lipgloss.Blue)
	Magenta = lipgloss.NewStyle().Foreground(lipgloss.Magenta)
	Cyan    = lipgloss.NewStyle().Foreground(lipgloss.Cyan)
)

// Colours is the style for text that the command line prints too.
var Colours = termtext.Style{Colour: true}

// Fit cuts or pads one line to exactly width cells.
func Fit(line string, width int) string {
	line = ansi.Truncate(line, max(width, 0), "…")
	return line + strings.Repeat(" ", max(width-ansi.StringWidth(line), 0))
}

// Row is Fit for a row of a list, which under the cursor is one reversed bar.
func Row(line string, width int, current bool) string {
	if current {
		return Reverse.Render(Fit(ansi.Strip(line), width))
	}
	return Fit(line, width)
}

// Rule is a horizontal line with a title in it, which may be "".
func Rule(title string, width int) string {
	if title != "" {
		title = Dim.Render("─ ") + Bold.Render(ansi.Truncate(title, max(width-4, 0), "…")) + " "
	}
	return title + Dim.Render(strings.Repeat("─", max(width-ansi.StringWidth(title), 0)))
}

// BelowRule puts at most room of the lines under a Rule, as a list does to repeat its current row.
func BelowRule(lines []string, width, room int) []string {
	return append([]string{Rule("", width)}, lines[:min(len(lines), room)]...)
}

// Wrap breaks styled text into lines of at most width cells. What continues a line is indented below it.
func Wrap(text string, width int) (lines []string) {
	for line := range strings.Lines(strings.ReplaceAll(text, "\t", "    ")) {
		line = strings.TrimSuffix(line, "\n")
		if len(line) <= width || ansi.StringWidth(line) <= width {
			lines = append(lines, line)
			continue
		}
		plain := ansi.Strip(line)
		indent := len(plain) - len(strings.TrimLeft(plain, " "))
		if indent > 0 {
			indent = min(indent+2, width/2)
		}
		for i, part := range strings.Split(wrapAtSpaces(line, max(width-indent, 1)), "\n") {
			if i > 0 {
				part = strings.Repeat(" ", indent) + part
			}
			lines = append(lines, part)
		}
	}
	return lines
}

// wrapAtSpaces keeps flags and IDs whole, where the library would break them at a hyphen.
func wrapAtSpaces(line string, width int) string {
	const unbreakable = "\u2011"
	if strings.Contains(line, unbreakable) {
		return lipgloss.Wrap(line, width, "")
	}
	return strings.ReplaceAll(lipgloss.Wrap(strings.ReplaceAll(line, "-", unbreakable), width, ""), unbreakable, "-")
}

// CutMiddle keeps more of the end of an address, which is where neighbours differ.
func CutMiddle(text string, width int) string {
	excess := ansi.StringWidth(text) - width
	if excess <= 0 {
		return text
	}
	head := ansi.Truncate(text, max(width/3, 0), "")
	tail := ansi.TruncateLeft(text[len(head):], excess+1, "")
	if ansi.StringWidth(head+tail) >= width { // The cut fell within a wide character.
		tail = ansi.TruncateLeft(text[len(head):], excess+2, "")
	}
	return head + "…" + tail
}
