package preview

import (
	"fmt"
	"io"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/render"
)

const (
	markdownBody = 58000 // bytes; GitHub refuses a comment of more than 65,536 characters
	markdownLine = 400   // characters
)

// Markdown prints a comment for a pull request, of under 60,000 bytes. All text from
// the states lies in one code block, where markup, HTML and mentions do nothing.
func (c *Comparison) Markdown(w io.Writer) error {
	var text, body strings.Builder
	if err := c.body(&text, render.Style{}); err != nil {
		return err
	}
	leftOut := 0
	for line := range strings.Lines(text.String()) {
		if line = clip(strings.TrimSuffix(line, "\n")); leftOut > 0 || body.Len()+len(line) >= markdownBody {
			leftOut++
		} else {
			body.WriteString(line + "\n")
		}
	}
	fence := "```"
	for strings.Contains(body.String(), fence) {
		fence += "`"
	}
	footer := ""
	if leftOut > 0 {
		footer = fmt.Sprintf("\nCut short by %s. Run `tfsurgeon diff` to see everything.\n", render.Count(leftOut, "line"))
	}
	_, err := fmt.Fprintf(w, "**State diff:** %s\n\n%sdiff\n%s%s\n%s", c.summary(), fence, body.String(), fence, footer)
	return err
}

func clip(line string) string {
	count := 0
	for i := range line {
		if count++; count > markdownLine {
			return line[:i] + " (cut short)"
		}
	}
	return line
}
