package repair

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
)

// Report is what a repair cures, and the errors and warnings that it leaves.
type Report struct {
	Cures     []doctor.Step    `json:"cures"`
	Remaining []doctor.Finding `json:"remaining"`

	withheld int // cures that are of no use while Terraform would still not load the state
}

// OptionLabel is what the user does to pick an option.
type OptionLabel func(finding doctor.Finding, option string) string

// OptionName is the OptionLabel where an option is picked by its name.
func OptionName(_ doctor.Finding, option string) string { return option }

func newReport(outcome *doctor.Outcome, loads bool) Report {
	r := Report{Cures: []doctor.Step{}, Remaining: []doctor.Finding{}}
	if loads {
		r.Cures = append(r.Cures, outcome.Steps...)
	} else {
		r.withheld = len(outcome.Steps)
	}
	for _, finding := range outcome.Remaining.Findings {
		if finding.Severity != doctor.Note {
			r.Remaining = append(r.Remaining, finding)
		}
	}
	return r
}

// HasErrors reports whether any remain.
func (r Report) HasErrors() bool { return anyError(r.Remaining) }

func anyError(findings []doctor.Finding) bool {
	return slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Severity == doctor.Error })
}

// Print lists the cures, and then what remains.
func (r Report) Print(out io.Writer, style termtext.Style, label OptionLabel) {
	if len(r.Cures) > 0 {
		fmt.Fprintln(out, style.Bold("Cures:"))
	}
	for _, step := range r.Cures {
		cure := step.Finding.Cure
		if i := slices.IndexFunc(step.Finding.Options, func(o doctor.Option) bool { return o.Name == step.Option }); i >= 0 {
			cure = step.Finding.Options[i].Description
		}
		fmt.Fprintf(out, "  %s\n    %s\n", repairHeading(style, step.Finding), termtext.Line(cure))
		for _, dropped := range step.Drops {
			if !strings.Contains(strings.ToLower(cure), strings.ToLower(dropped)) {
				fmt.Fprintln(out, style.Red("    Drops "+termtext.Line(dropped)))
			}
		}
	}
	if len(r.Remaining) > 0 {
		fmt.Fprintln(out, style.Bold("Not cured:"))
	}
	for _, finding := range r.Remaining {
		PrintFinding(out, style, finding, label)
	}
	if r.withheld > 0 {
		fmt.Fprintf(out, "%s must wait, since Terraform would still not load the state whole.\n", termtext.Count(r.withheld, "other cure"))
	}
}

func repairHeading(style termtext.Style, finding doctor.Finding) string {
	heading := style.Bold(string(finding.Code))
	if where := finding.Where(); where != "" {
		heading += " (" + termtext.Line(where) + ")"
	}
	return heading + ": " + termtext.Line(finding.Explanation)
}

// PrintFinding shows each option under the label that picks it.
func PrintFinding(out io.Writer, style termtext.Style, finding doctor.Finding, label OptionLabel) {
	fmt.Fprintf(out, "  %s %s\n    %s\n", finding.Severity, repairHeading(style, finding), termtext.Line(finding.Cure))
	for _, option := range finding.Options {
		fmt.Fprintf(out, "    %s\n      %s\n", style.Bold(termtext.Line(label(finding, option.Name))), termtext.Line(option.Description))
	}
}
