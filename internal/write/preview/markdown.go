package preview

import (
	"fmt"
	"io"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
)

const markdownBody = 58000 // bytes; GitHub refuses a comment of more than 65,536 characters

// Markdown prints a comment for a pull request, of under 60,000 bytes. All text from
// the states lies in one code block.
func (c *Comparison) Markdown(w io.Writer) error {
	relative := *c
	relative.Before.Name, relative.After.Name = termtext.RelativePaths(c.Before.Name), termtext.RelativePaths(c.After.Name)
	var text strings.Builder
	if err := relative.body(&text, termtext.Style{}); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "**State diff:** %s\n%s", c.summary(), termtext.CodeBlock("diff", text.String(), markdownBody, "Run `tfsurgeon diff` to see everything."))
	return err
}
