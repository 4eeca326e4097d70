package watch

import (
	"fmt"
	"strings"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/planreport"
)

// Report is a directory's result, and how it differs from the plan before.
type Report struct {
	Time time.Time `json:"time"`
	Dir  string    `json:"dir"`
	Result
	// Recovered means that the report before was Failed or Busy.
	Recovered bool     `json:"recovered,omitempty"`
	Added     []string `json:"new,omitempty"`
	Changed   []string `json:"changed,omitempty"`
	Resolved  []string `json:"resolved,omitempty"`
}

// NewReport reports a result that was known at a time.
func NewReport(dir string, result Result, now time.Time) Report {
	return Report{Time: now.UTC().Truncate(time.Second), Dir: dir, Result: result}
}

// Text is the report for people.
func (r Report) Text(style termtext.Style) string {
	var out strings.Builder
	headline := fmt.Sprintf("%s %s: %s", r.Time.Format(time.RFC3339), termtext.Line(r.Dir), r.Status)
	if r.Recovered {
		headline += " (checks work again)"
	}
	out.WriteString(style.Bold(headline) + "\n")
	if r.Message != "" {
		out.WriteString("  " + strings.ReplaceAll(termtext.Text(r.Message), "\n", "\n  ") + "\n")
	}
	if r.Verdict != nil {
		_ = planreport.Plan(&out, style, r.Verdict) // a Builder cannot fail
	}
	list := func(label string, names []string) {
		if len(names) > 0 {
			fmt.Fprintf(&out, "%s: %s\n", label, termtext.Line(termtext.Some(names, 20)))
		}
	}
	list("New", r.Added)
	list("Changed", r.Changed)
	list("Resolved", r.Resolved)
	return out.String()
}
