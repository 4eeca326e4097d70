package propose

import (
	"fmt"
	"io"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
)

// Markdown prints a description for a pull request, of under 60,000 bytes. All text from the objects lies in code blocks.
// The result may be nil.
func (r *BatchResult) Markdown(out io.Writer, verdict, outcome string) error {
	const advice = "`tfsurgeon adopt --json` has everything."
	summary := "**Adoption:** " + verdict + "\n"
	var account strings.Builder
	if r != nil && len(r.Objects) > 0 {
		summary = "**Adoption:** " + r.headline() + " " + verdict + "\n"
		warn := func(format string, args ...any) {
			fmt.Fprintln(&account, "Warning:", termtext.Line(fmt.Sprintf(format, args...)))
		}
		if err := r.print(&account, termtext.Style{}, warn, false); err != nil {
			return err
		}
	}
	for _, text := range []string{outcome, strings.TrimSpace(account.String()) + "\n"} {
		if strings.TrimSpace(text) != "" {
			summary += termtext.CodeBlock("text", text, 28000, advice)
		}
	}
	_, err := io.WriteString(out, summary)
	return err
}
