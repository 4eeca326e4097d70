package preview

import (
	"fmt"
	"io"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/render"
)

const markdownBody = 58000 // bytes; GitHub refuses a comment of more than 65,536 characters

// Markdown prints a comment for a pull request, of under 60,000 bytes. All text from
// the states lies in one code block.
func (c *Comparison) Markdown(w io.Writer) error {
	relative := *c
	relative.Before.Name, relative.After.Name = render.RelativePaths(c.Before.Name), render.RelativePaths(c.After.Name)
	var text strings.Builder
	if err := relative.body(&text, render.Style{}); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "**State diff:** %s\n%s", c.summary(), render.CodeBlock("diff", text.String(), markdownBody, "Run `tfsurgeon diff` to see everything."))
	return err
}
