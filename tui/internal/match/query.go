// Package match decides what a search finds, in one state and in many alike.
package match

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// Query is words in lower case, all of which must match.
type Query []string

// Parse splits what the user has typed.
func Parse(text string) Query { return strings.Fields(strings.ToLower(text)) }

// Within reports whether text, which is in lower case, holds every word.
func (q Query) Within(text string) bool {
	for _, word := range q {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}

// Show spells a hit for a row of width cells. Its value is nil if the address matched.
func (q Query) Show(address string, value *Value, width int) string {
	address = termtext.Line(address)
	if value == nil {
		return q.Highlight(ui.CutMiddle(address, width))
	}
	text := q.Highlight(termtext.Line(value.Text))
	if len(value.Path) > 0 {
		text = ui.Dim.Render(ui.CutMiddle(termtext.Line(value.Path.String()), width/4)+" = ") + text
	}
	return q.Highlight(ui.CutMiddle(address, max(width*2/5, width-2-ansi.StringWidth(text)))) + "  " + text
}

// Highlight marks the words in plain text.
func (q Query) Highlight(text string) string {
	lowered := strings.ToLower(text)
	if len(lowered) != len(text) {
		return text
	}
	var out strings.Builder
	for {
		start := len(text)
		end := len(text)
		for _, word := range q {
			if i := strings.Index(lowered, word); i >= 0 && i < start {
				start = i
				end = i + len(word)
			}
		}
		out.WriteString(text[:start])
		if start == end {
			return out.String()
		}
		out.WriteString(ui.Yellow.Bold(true).Render(text[start:end]))
		text = text[end:]
		lowered = lowered[end:]
	}
}
