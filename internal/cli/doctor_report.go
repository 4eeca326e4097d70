package cli

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/write/repair"
)

type doctorReport struct {
	Location string                  `json:"location"`
	Healthy  bool                    `json:"healthy"`
	Counts   map[doctor.Severity]int `json:"counts"`
	Findings []doctorFinding         `json:"findings"`
}

type doctorFinding struct {
	doctor.Finding
	Repair doctor.Class `json:"repair"`
}

// newDoctorReport puts the worst findings first, and those of one code together.
func newDoctorReport(location string, findings []doctor.Finding) doctorReport {
	r := doctorReport{
		Location: location, Healthy: doctor.Healthy(findings), Findings: make([]doctorFinding, len(findings)),
		Counts: map[doctor.Severity]int{doctor.Error: 0, doctor.Warning: 0, doctor.Note: 0},
	}
	repair.SortFindings(findings)
	for i, finding := range findings {
		r.Findings[i] = doctorFinding{finding, finding.Class()}
		r.Counts[finding.Severity]++
	}
	return r
}

// groups cuts the findings where the code or severity changes.
func (r doctorReport) groups() (groups [][]doctorFinding) {
	start := 0
	for i, finding := range r.Findings {
		if next := i + 1; next == len(r.Findings) || r.Findings[next].Code != finding.Code || r.Findings[next].Severity != finding.Severity {
			groups = append(groups, r.Findings[start:next])
			start = next
		}
	}
	return groups
}

// shownOfAKind is how many findings of one code are printed without --verbose.
const shownOfAKind = 5

const aboutNotes = "--verbose explains the notes, and --no-notes leaves them out."

type doctorPrinter struct {
	style   termtext.Style
	flags   []string // that select the state
	verbose bool
}

// print leaves write errors to Flush.
func (p doctorPrinter) print(w io.Writer, name string, r doctorReport) error {
	out := bufio.NewWriter(w)
	var brief [][]doctorFinding
	for _, group := range r.groups() {
		if group[0].Severity == doctor.Note && !p.verbose {
			brief = append(brief, group)
		} else {
			p.printGroup(out, group)
		}
	}
	p.printSummary(out, termtext.Line(name), r)
	for _, group := range brief {
		fmt.Fprintln(out, p.style.Dim(termtext.Line(briefNote(group))))
	}
	if len(brief) > 0 {
		fmt.Fprintln(out, p.style.Dim(aboutNotes))
	}
	return out.Flush()
}

func printFindingHeading(out io.Writer, style termtext.Style, severity doctor.Severity, code doctor.Code, count int) {
	paint := map[doctor.Severity]func(string) string{doctor.Error: style.Red, doctor.Warning: style.Yellow, doctor.Note: style.Dim}[severity]
	heading := paint(string(severity)) + " " + style.Bold(string(code))
	if count > 1 {
		heading += fmt.Sprintf(" (%d)", count)
	}
	fmt.Fprintf(out, "%s: %s\n", heading, code.Meaning())
}

func (p doctorPrinter) printGroup(out io.Writer, group []doctorFinding) {
	printFindingHeading(out, p.style, group[0].Severity, group[0].Code, len(group))
	shown := group
	if !p.verbose {
		shown = group[:min(len(group), shownOfAKind)]
	}
	for i, finding := range shown {
		fmt.Fprintf(out, "  %s\n", termtext.Line(finding.String()))
		if i+1 == len(shown) || shown[i+1].Cure != finding.Cure || len(finding.Options) > 0 {
			fmt.Fprintf(out, "    Cure: %s\n", termtext.Line(finding.Cure))
		}
		for _, option := range finding.Options {
			fmt.Fprintf(out, "    %s\n      %s\n", p.repair("--choose", choice(finding.Finding, option.Name)), termtext.Line(option.Description))
		}
	}
	if hidden := len(group) - len(shown); hidden > 0 {
		fmt.Fprintf(out, "  and %d more, which --verbose and --json list\n", hidden)
	}
	fmt.Fprintln(out)
}

func (p doctorPrinter) printSummary(out io.Writer, name string, r doctorReport) {
	isEncrypted := slices.ContainsFunc(r.Findings, func(f doctorFinding) bool { return f.Code == doctor.Encrypted })
	if r.Healthy && isEncrypted {
		fmt.Fprintf(out, "%s in the envelope of %s. Its encrypted content was not checked.\n", p.style.Green("No problems found"), name)
		return
	}
	if r.Healthy {
		fmt.Fprintf(out, "%s in %s.\n", p.style.Green("No problems found"), name)
		return
	}
	fmt.Fprintf(out, "%s and %s in %s.\n", termtext.Count(r.Counts[doctor.Error], "error"), termtext.Count(r.Counts[doctor.Warning], "warning"), name)
	safe := 0
	for _, finding := range r.Findings {
		if finding.Repair == doctor.Safe {
			safe++
		}
	}
	if safe > 0 {
		fmt.Fprintf(out, "To cure %d of them with no object lost: %s\n", safe, p.repair())
	}
}

func (p doctorPrinter) repair(words ...string) string {
	return termtext.Command(slices.Concat([]string{"tfsurgeon", "repair"}, words, p.flags)...)
}

// briefNote is one line for all the notes of a kind.
func briefNote(group []doctorFinding) string {
	head := "note " + string(group[0].Code) + ": "
	if group[0].Address == "" {
		explanation, _, _ := strings.Cut(group[0].Explanation, "\n")
		if len(group) > 1 {
			explanation += fmt.Sprintf(" (and %d more)", len(group)-1)
		}
		return head + explanation
	}
	addresses := make([]string, len(group))
	for i, finding := range group {
		addresses[i] = finding.Address
	}
	return head + termtext.Some(addresses, shownOfAKind)
}
