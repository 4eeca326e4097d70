package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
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

// Verdict prints what a verification found, and what that means for the write.
// A nil verdict is "not verified".
func Verdict(w io.Writer, style Style, v *verify.Verdict) error {
	if v == nil {
		v = verify.NotVerified()
	}
	// Changes that were there anyway must not bury the objections.
	const mostExisting = 20
	table, existing := Table{Indent: "  "}, 0
	for _, f := range v.Findings {
		if f.Standing == verify.Existing {
			if existing++; existing > mostExisting {
				continue
			}
		}
		paint := style.Dim
		if f.Standing.Against() {
			paint = style.Red
		}
		table.PaintedRow(paint, label(f.Kind), subject(f.Change), standings[f.Standing], details(f))
	}
	if _, err := io.WriteString(w, headline(style, v)+"\n"+uncompared(style, v)+targets(v)+FailedChecks(style, v.FailedChecks)+needsInit(style, v)); err != nil {
		return err
	}
	err := table.Write(w)
	if err == nil && existing > mostExisting {
		_, err = fmt.Fprintf(w, "  and %d more that were planned before\n", existing-mostExisting)
	}
	return err
}

// uncompared warns of the creates and updates that pass for want of a plan before.
func uncompared(style Style, v *verify.Verdict) string {
	excused := func(f verify.Finding) bool {
		return f.Standing == verify.Allowed && (f.Kind == tfrun.KindCreate || f.Kind == tfrun.KindUpdate)
	}
	if !v.BeforeUnplannable || !slices.ContainsFunc(v.Findings, excused) {
		return ""
	}
	return style.Yellow("With no plan to compare, this change may be the cause of each allowed create and update.") + "\n"
}

var standings = map[verify.Standing]string{
	verify.Pending:  "not allowed",
	verify.Added:    "new",
	verify.Worse:    "worse than before",
	verify.Existing: "as before",
	verify.Expected: "intended",
	verify.Allowed:  "allowed",
}

func headline(style Style, v *verify.Verdict) string {
	tool, plan := Line(v.Tool), summarise(v.Findings)
	switch {
	case v.Outcome == verify.Skipped && len(v.PlannedAlone) > 0:
		return style.Yellow(fmt.Sprintf("This change is not verified: a plan leaves %s alone, but the rest of that plan was not judged.", Line(Some(v.PlannedAlone, 5))))
	case v.Outcome == verify.Passed && len(v.Unverified) > 0:
		standing := "clean"
		if len(v.Findings) > 0 {
			standing = "no worse"
		}
		return style.Yellow(fmt.Sprintf("The plan is %s (%s plans %s), but unverified: nothing showed that %s exists.", standing, tool, plan, Line(Some(v.Unverified, 5))))
	case v.Outcome == verify.Skipped:
		return style.Yellow("This change is not verified: " + cmp.Or(v.WhySkipped, "no plan was run") + ".")
	case v.AfterUnplannable:
		return style.Red(fmt.Sprintf("Verification failed: %s cannot plan the changed state.", tool))
	case v.Outcome == verify.Failed:
		return style.Red(fmt.Sprintf("Verification failed (%s): %s plans %s.", v.Policy, tool, plan))
	case v.Outcome == verify.Unproven:
		return style.Yellow(fmt.Sprintf("This change is unverified: %s plans %s, perhaps only in the scratch copy.", tool, plan))
	case len(v.Findings) == 0:
		return style.Green(fmt.Sprintf("Verified: %s plans no changes.", tool))
	case v.BeforeUnplannable:
		return style.Green(fmt.Sprintf("Verified: %s could not plan the state before, and now plans %s.", tool, plan))
	}
	return style.Green(fmt.Sprintf("Verified (%s): %s plans %s.", v.Policy, tool, plan))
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
