package workbench

import (
	"fmt"
	"io"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/planmatch"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
)

// PlannedReport is a planmatch.Result without secrets, and its JSON.
type PlannedReport struct {
	Matches   []planmatch.Pair   `json:"matches"`
	Remaining []PlannedRemainder `json:"remaining"`
	Rounds    int                `json:"rounds"`
}

// PlannedRemainder is a create that an apply would still make.
type PlannedRemainder struct {
	planmatch.Remainder
	// Commands has, for each candidate, the command that would settle on it, or "".
	Commands []string `json:"commands,omitempty"`
}

// PlannedReport removes a result's secrets, and adds the commands that settle its ties.
func (b *Bench) PlannedReport(result *planmatch.Result) *PlannedReport {
	report := &PlannedReport{Matches: []planmatch.Pair{}, Remaining: []PlannedRemainder{}, Rounds: result.Rounds}
	for _, pair := range result.Matches {
		pair.Candidate, pair.Evidence = b.scrubCandidate(pair.Candidate), b.scrubEvidence(pair.Evidence)
		report.Matches = append(report.Matches, pair)
	}
	for _, r := range result.Remaining {
		entry := PlannedRemainder{Remainder: b.ScrubRemainder(r)}
		for _, c := range entry.Candidates {
			if r.NeedsPerson() {
				entry.Commands = append(entry.Commands, b.settlingCommand(r.Address, c))
			}
		}
		report.Remaining = append(report.Remaining, entry)
	}
	return report
}

// settlingCommand repeats the flags that chose the state, or it would adopt into another one.
func (b *Bench) settlingCommand(address string, c planmatch.Candidate) string {
	if c.ID == "" || c.ID == secret.Mask {
		return ""
	}
	flags := b.planningFlags()
	if b.Dir == "." {
		flags = flags[2:]
	}
	words := append([]string{"tfsurgeon", "adopt"}, flags...)
	if c.ID[0] == '-' {
		words = append(words, "--")
	}
	return termtext.Command(append(words, address, c.ID+c.Suffix)...)
}

// ScrubRemainder returns r without secrets.
func (b *Bench) ScrubRemainder(r planmatch.Remainder) planmatch.Remainder {
	r.Reason, r.Evidence, r.Candidates = b.Scrub(r.Reason), b.scrubEvidence(r.Evidence), slices.Clone(r.Candidates)
	for i, c := range r.Candidates {
		r.Candidates[i] = b.scrubCandidate(c)
	}
	return r
}

func (b *Bench) scrubCandidate(c planmatch.Candidate) planmatch.Candidate {
	if b.Scrub(c.Name()) != c.Name() {
		c.ID, c.Identity = secret.Mask, nil
	}
	c.Label = b.Scrub(c.Label)
	return c
}

func (b *Bench) scrubEvidence(evidence []planmatch.Evidence) (scrubbed []planmatch.Evidence) {
	for _, e := range evidence {
		scrubbed = append(scrubbed, planmatch.Evidence{Basis: e.Basis, Detail: b.Scrub(e.Detail)})
	}
	return scrubbed
}

func (r *PlannedReport) print(out io.Writer, style termtext.Style) {
	if len(r.Matches)+len(r.Remaining) == 0 {
		fmt.Fprintln(out, "The plan creates nothing.")
	}
	if len(r.Matches) > 0 {
		fmt.Fprintln(out, style.Bold("Matched:"))
		for _, pair := range r.Matches {
			fmt.Fprintf(out, "  %s is %s\n", style.Bold(termtext.Line(pair.Address)), DescribeCandidate(pair.Candidate))
			PrintEvidence(out, pair.Evidence)
		}
		fmt.Fprintln(out)
	}
	if len(r.Remaining) == 0 {
		return
	}
	fmt.Fprintln(out, style.Bold("An apply would still create:"))
	for _, left := range r.Remaining {
		fmt.Fprintf(out, "  %s: %s.\n", style.Bold(termtext.Line(left.Address)), termtext.Line(left.Reason))
		PrintEvidence(out, left.Evidence)
		for i, command := range left.Commands {
			if c := left.Candidates[i]; command == "" {
				fmt.Fprintf(out, "    %s\n", DescribeCandidate(c))
			} else if c.Label != "" {
				fmt.Fprintf(out, "    %s  # %s\n", command, termtext.Line(c.Label))
			} else {
				fmt.Fprintf(out, "    %s\n", command)
			}
		}
		if left.NeedsPerson() {
			PrintUnshown(out, left.Remainder)
		}
	}
	fmt.Fprintln(out)
}

// PrintEvidence prints one indented line for each reason.
func PrintEvidence(out io.Writer, evidence []planmatch.Evidence) {
	for _, e := range evidence {
		fmt.Fprintf(out, "    %-12s %s\n", e.Basis, termtext.Line(e.Detail))
	}
}

// PrintUnshown counts the candidates that r leaves out, if any.
func PrintUnshown(out io.Writer, r planmatch.Remainder) {
	if more := r.Total - len(r.Candidates); more > 0 {
		fmt.Fprintf(out, "    and %d more, which tfsurgeon discover lists\n", more)
	}
}

// DescribeCandidate names a candidate on one line.
func DescribeCandidate(c planmatch.Candidate) string {
	if c.Label == "" {
		return termtext.Line(c.Name())
	}
	return termtext.Line(c.Name() + " (" + c.Label + ")")
}
