package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/verify"
)

// kinds are in the order of a summary.
var kinds = []struct {
	kind           tfrun.Kind
	symbol, phrase string
}{
	{tfrun.KindCreate, "+", "to create"},
	{tfrun.KindUpdate, "~", "to update"},
	{tfrun.KindReplace, "-/+", "to replace"},
	{tfrun.KindDestroy, "-", "to destroy"},
	{tfrun.KindForget, ".", "to forget"},
	{tfrun.KindMove, "->", "to move"},
	{tfrun.KindImport, "<-", "to import"},
	{tfrun.KindRead, "<=", "to read"},
	{tfrun.KindOutputOnly, "~", "output-only"},
	{tfrun.KindSensitivityOnly, "~", "sensitivity-only"},
	{tfrun.KindOther, "?", "other"},
}

// Summary counts changes by kind, as in "1 to create, 2 to update".
func Summary(changes []tfrun.Change) string {
	counts := map[tfrun.Kind]int{}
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
func Plan(w io.Writer, style Style, v *verify.Verdict) error {
	table := Table{Indent: "  "}
	for _, f := range v.Findings {
		table.PaintedRow(paintFor(style, f.Kind), label(f.Kind), subject(f.Change), details(f))
	}
	if err := table.Write(w); err != nil {
		return err
	}
	summary := style.Bold(fmt.Sprintf("Plan: %s (%s).", summarise(v.Findings), Line(v.Tool)))
	if len(v.Findings) == 0 {
		summary = style.Green(fmt.Sprintf("No changes. %s has nothing to do.", Line(v.Tool)))
	}
	for _, doubt := range v.Doubts {
		summary += "\n" + style.Yellow("This plan proves nothing: "+Line(Doubt(doubt))+".")
	}
	_, err := io.WriteString(w, summary+"\n"+targets(v)+FailedChecks(style, v.FailedChecks)+needsInit(style, v))
	return err
}

func targets(v *verify.Verdict) string {
	if len(v.Targets) == 0 {
		return ""
	}
	return "Only these were planned: " + Line(Some(v.Targets, 5)) + "\n"
}

// FailedChecks is a line that names the check blocks that fail in a plan, or "".
func FailedChecks(style Style, addresses []string) string {
	if len(addresses) == 0 {
		return ""
	}
	return style.Yellow("Failing in this plan, though only as a warning: "+Line(Some(addresses, 5))+".") + "\n"
}

func needsInit(style Style, v *verify.Verdict) string {
	if len(v.NeedsInit) == 0 {
		return ""
	}
	tool := "terraform"
	if v.OpenTofu {
		tool = "tofu"
	}
	return style.Yellow(fmt.Sprintf("With this state, run `%s init` before your own plan: the root module has not installed %s.", tool, Line(Some(v.NeedsInit, 5)))) + "\n"
}

func summarise(findings []verify.Finding) string {
	changes := make([]tfrun.Change, len(findings))
	for i, f := range findings {
		changes[i] = f.Change
	}
	return Summary(changes)
}

func label(kind tfrun.Kind) string {
	for _, k := range kinds {
		if k.kind == kind {
			return fmt.Sprintf("%3s %s", k.symbol, kind)
		}
	}
	return string(kind)
}

func paintFor(style Style, kind tfrun.Kind) func(string) string {
	switch kind {
	case tfrun.KindCreate:
		return style.Green
	case tfrun.KindUpdate:
		return style.Yellow
	case tfrun.KindReplace, tfrun.KindDestroy, tfrun.KindForget:
		return style.Red
	}
	return nil
}

func subject(c tfrun.Change) string {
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
	if f.Importing && f.Kind != tfrun.KindImport {
		notes = append(notes, "imported first")
	}
	switch {
	case f.Duplicates != "":
		notes = append(notes, "a second "+f.Duplicates)
	case len(f.OtherValues) > 0 && f.Kind == tfrun.KindOutputOnly:
		notes = append(notes, "another value")
	case len(f.OtherValues) > 0:
		notes = append(notes, "another value for "+Some(f.OtherValues, mostPaths))
	case len(f.ReplacePaths) > 0:
		notes = append(notes, "forced by "+Some(f.ReplacePaths, mostPaths))
	case f.Kind != tfrun.KindReplace && len(f.Paths) > 0:
		notes = append(notes, Some(f.Paths, mostPaths))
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
