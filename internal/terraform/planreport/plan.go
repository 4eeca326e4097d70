// Package planreport words plans, verdicts and the progress of a run for a terminal.
package planreport

import (
	"fmt"
	"io"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
)

// kinds are in the order of a summary.
var kinds = []struct {
	kind           tfplan.Kind
	symbol, phrase string
}{
	{tfplan.KindCreate, "+", "to create"},
	{tfplan.KindUpdate, "~", "to update"},
	{tfplan.KindReplace, "-/+", "to replace"},
	{tfplan.KindDestroy, "-", "to destroy"},
	{tfplan.KindForget, ".", "to forget"},
	{tfplan.KindMove, "->", "to move"},
	{tfplan.KindImport, "<-", "to import"},
	{tfplan.KindRead, "<=", "to read"},
	{tfplan.KindOutputOnly, "~", "output-only"},
	{tfplan.KindSensitivityOnly, "~", "sensitivity-only"},
	{tfplan.KindOther, "?", "other"},
}

// Summary counts changes by kind, as in "1 to create, 2 to update".
func Summary(changes []tfplan.Change) string {
	counts := map[tfplan.Kind]int{}
	for _, c := range changes {
		counts[c.Kind]++
	}
	var parts []string
	for _, k := range kinds {
		if counts[k.kind] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[k.kind], k.phrase))
		}
	}
	if len(parts) == 0 {
		return "no changes"
	}
	return strings.Join(parts, ", ")
}

// Plan prints a plan's changes, one a line, and their summary. It shows no values.
func Plan(w io.Writer, style termtext.Style, v *verify.Verdict) error {
	table := termtext.Table{Indent: "  "}
	for _, f := range v.Findings {
		table.PaintedRow(paintFor(style, f.Kind), label(f.Kind), subject(f.Change), details(f))
	}
	if err := table.Write(w); err != nil {
		return err
	}
	summary := style.Bold(fmt.Sprintf("Plan: %s (%s).", summarise(v.Findings), termtext.Line(v.Tool)))
	if len(v.Findings) == 0 {
		summary = style.Green(fmt.Sprintf("No changes. %s has nothing to do.", termtext.Line(v.Tool)))
	}
	for _, doubt := range v.Doubts {
		summary += "\n" + style.Yellow("This plan proves nothing: "+termtext.Line(Doubt(doubt))+".")
	}
	_, err := io.WriteString(w, summary+"\n"+targets(v)+FailedChecks(style, v.FailedChecks)+needsInit(style, v))
	return err
}

func targets(v *verify.Verdict) string {
	if len(v.Targets) == 0 {
		return ""
	}
	return "Only these were planned: " + termtext.Line(termtext.Some(v.Targets, 5)) + "\n"
}

// FailedChecks is a line that names the check blocks that fail in a plan, or "".
func FailedChecks(style termtext.Style, addresses []string) string {
	if len(addresses) == 0 {
		return ""
	}
	return style.Yellow("Failing in this plan, though only as a warning: "+termtext.Line(termtext.Some(addresses, 5))+".") + "\n"
}

func needsInit(style termtext.Style, v *verify.Verdict) string {
	if len(v.NeedsInit) == 0 {
		return ""
	}
	tool := "terraform"
	if v.OpenTofu {
		tool = "tofu"
	}
	return style.Yellow(fmt.Sprintf("With this state, run `%s init` before your own plan: the root module has not installed %s.", tool, termtext.Line(termtext.Some(v.NeedsInit, 5)))) + "\n"
}

func summarise(findings []verify.Finding) string {
	changes := make([]tfplan.Change, len(findings))
	for i, f := range findings {
		changes[i] = f.Change
	}
	return Summary(changes)
}

func label(kind tfplan.Kind) string {
	for _, k := range kinds {
		if k.kind == kind {
			return fmt.Sprintf("%3s %s", k.symbol, kind)
		}
	}
	return string(kind)
}

func paintFor(style termtext.Style, kind tfplan.Kind) func(string) string {
	switch kind {
	case tfplan.KindCreate:
		return style.Green
	case tfplan.KindUpdate:
		return style.Yellow
	case tfplan.KindReplace, tfplan.KindDestroy, tfplan.KindForget:
		return style.Red
	}
	return nil
}

func subject(c tfplan.Change) string {
	if c.Deposed != "" {
		return c.Address + " (deposed " + c.Deposed + ")"
	}
	return c.Address
}

func details(f verify.Finding) string {
	const mostPaths = 6
	var notes []string
	if f.PreviousAddress != "" {
		notes = append(notes, "from "+f.PreviousAddress)
	}
	if f.Importing && f.Kind != tfplan.KindImport {
		notes = append(notes, "imported first")
	}
	switch {
	case f.Duplicates != "":
		notes = append(notes, "a second "+f.Duplicates)
	case len(f.OtherValues) > 0 && f.Kind == tfplan.KindOutputOnly:
		notes = append(notes, "another value")
	case len(f.OtherValues) > 0:
		notes = append(notes, "another value for "+termtext.Some(f.OtherValues, mostPaths))
	case len(f.ReplacePaths) > 0:
		notes = append(notes, "forced by "+termtext.Some(f.ReplacePaths, mostPaths))
	case f.Kind != tfplan.KindReplace && len(f.Paths) > 0:
		notes = append(notes, termtext.Some(f.Paths, mostPaths))
	case f.Reason != "":
		_, because, found := strings.Cut(f.Reason, "_because_")
		if !found {
			because = f.Reason
		}
		notes = append(notes, strings.ReplaceAll(because, "_", " "))
	}
	if f.Unproven {
		notes = append(notes, "unproven: a value holds the scratch copy's path")
	}
	return strings.Join(notes, "; ")
}
