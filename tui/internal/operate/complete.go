package operate

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// completion works as a shell's does: it adds what all matches share, and then goes through them.
type completion struct {
	candidates []string
	// likely are offered in place of the text untouched, which they need not continue.
	untouched string
	likely    []string

	matches []string
	turns   int // of going through the matches
}

func (c *completion) offer(text string) {
	c.matches = nil
	c.turns = 0
	if text == c.untouched && len(c.likely) > 0 {
		c.matches = c.likely
		return
	}
	for _, candidate := range c.candidates {
		if candidate != text && strings.HasPrefix(candidate, text) {
			c.matches = append(c.matches, candidate)
		}
	}
}

func (c *completion) complete(text string) string {
	if len(c.matches) == 0 {
		return text
	}
	if shared := commonPrefix(c.matches); c.turns == 0 && len(shared) > len(text) && strings.HasPrefix(shared, text) {
		c.offer(shared)
		return shared
	}
	c.turns++
	return c.matches[(c.turns-1)%len(c.matches)]
}

// line shows the matches that come next, as many as fit.
func (c *completion) line(width int) string {
	if len(c.matches) == 0 {
		return ""
	}
	line := "tab:"
	for i := range c.matches {
		longer := line + "  " + termtext.Line(c.matches[(c.turns+i)%len(c.matches)])
		if rest := fmt.Sprintf("  +%d", len(c.matches)-i); i > 0 && ansi.StringWidth(longer+rest) > width {
			return ui.Dim.Render(line + rest)
		}
		line = longer
	}
	return ui.Dim.Render(line)
}

func commonPrefix(texts []string) string {
	shared := texts[0]
	for _, text := range texts {
		for !strings.HasPrefix(text, shared) {
			_, size := utf8.DecodeLastRuneInString(shared)
			shared = shared[:len(shared)-size]
		}
	}
	return shared
}

func distinct(texts []string) []string {
	slices.Sort(texts)
	return slices.Compact(texts)
}
