package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
)

type repairDocument struct {
	Settled   []settledDocument `json:"settled"`
	Cures     []doctor.Step     `json:"cures"`
	Remaining []doctor.Finding  `json:"remaining"`
	Digest    *doctor.Step      `json:"digest,omitempty"`

	withheld int // cures that are of no use while Terraform would still not load the state
}

func (d *repairDocument) fill(outcome *doctor.Outcome, loads bool) {
	if loads {
		d.Cures = append(d.Cures, outcome.Steps...)
	} else {
		d.withheld = len(outcome.Steps)
	}
	for _, finding := range outcome.Remaining.Findings {
		if finding.Severity != doctor.Note {
			d.Remaining = append(d.Remaining, finding)
		}
	}
}

func (d *repairDocument) hasErrors() bool { return anyError(d.Remaining) }

func anyError(findings []doctor.Finding) bool {
	return slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Severity == doctor.Error })
}

func (d *repairDocument) print(out io.Writer, style render.Style) {
	if len(d.Cures) > 0 {
		fmt.Fprintln(out, style.Bold("Cures:"))
	}
	for _, step := range d.Cures {
		cure := step.Finding.Cure
		if i := slices.Index(optionNames(step.Finding), step.Option); i >= 0 {
			cure = step.Finding.Options[i].Description
		}
		fmt.Fprintf(out, "  %s\n    %s\n", repairHeading(style, step.Finding), render.Line(cure))
		for _, dropped := range step.Drops {
			if !strings.Contains(strings.ToLower(cure), strings.ToLower(dropped)) {
				fmt.Fprintln(out, style.Red("    Drops "+render.Line(dropped)))
			}
		}
	}
	if len(d.Remaining) > 0 {
		fmt.Fprintln(out, style.Bold("Not cured:"))
	}
	for _, finding := range d.Remaining {
		printRepairFinding(out, style, finding, func(option string) string {
			subject := string(finding.Code)
			if finding.Address != "" {
				subject += "@" + finding.Address
			}
			return render.Command("--choose", subject+"="+option)
		})
	}
	if d.withheld > 0 {
		fmt.Fprintf(out, "%s must wait, since Terraform would still not load the state whole.\n", render.Count(d.withheld, "other cure"))
	}
}

func repairHeading(style render.Style, finding doctor.Finding) string {
	heading := style.Bold(string(finding.Code))
	if where := finding.Where(); where != "" {
		heading += " (" + render.Line(where) + ")"
	}
	return heading + ": " + render.Line(finding.Explanation)
}

// printRepairFinding shows each option under the label that picks it.
func printRepairFinding(out io.Writer, style render.Style, finding doctor.Finding, label func(option string) string) {
	fmt.Fprintf(out, "  %s %s\n    %s\n", finding.Severity, repairHeading(style, finding), render.Line(finding.Cure))
	for _, option := range finding.Options {
		fmt.Fprintf(out, "    %s\n      %s\n", style.Bold(render.Line(label(option.Name))), render.Line(option.Description))
	}
}
