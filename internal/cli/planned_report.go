package cli

import (
	"fmt"
	"io"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/claim"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/internal/secret"
)

// plannedReport is a claim.Result without secrets, and its JSON.
type plannedReport struct {
	Matches   []claim.Pair       `json:"matches"`
	Remaining []plannedRemainder `json:"remaining"`
	Rounds    int                `json:"rounds"`
}

type plannedRemainder struct {
	claim.Remainder
	// Commands has, for each candidate, the command that would settle on it, or "".
	Commands []string `json:"commands,omitempty"`
}

func (f *factory) plannedReport(result *claim.Result) *plannedReport {
	report := &plannedReport{Matches: []claim.Pair{}, Remaining: []plannedRemainder{}, Rounds: result.Rounds}
	for _, pair := range result.Matches {
		pair.Candidate, pair.Evidence = f.scrubCandidate(pair.Candidate), f.scrubEvidence(pair.Evidence)
		report.Matches = append(report.Matches, pair)
	}
	for _, r := range result.Remaining {
		entry := plannedRemainder{Remainder: f.scrubRemainder(r)}
		for _, c := range entry.Candidates {
			if r.NeedsPerson() {
				entry.Commands = append(entry.Commands, f.settlingCommand(r.Address, c))
			}
		}
		report.Remaining = append(report.Remaining, entry)
	}
	return report
}

// settlingCommand repeats the flags that chose the state, or it would adopt into another one.
func (f *factory) settlingCommand(address string, c claim.Candidate) string {
	if c.ID == "" || c.ID == secret.Mask {
		return ""
	}
	words := []string{"tfsurgeon", "adopt"}
	for _, flag := range [][2]string{{"-C", f.Dir}, {"--state", f.State}, {"--workspace", f.Workspace}} {
		if flag[1] != "" && flag != [2]string{"-C", "."} {
			words = append(words, flag[0], f.Scrub(flag[1]))
		}
	}
	for _, file := range f.VarFiles {
		words = append(words, "--var-file", file)
	}
	if c.ID[0] == '-' {
		words = append(words, "--")
	}
	return render.Command(append(words, address, c.ID)...)
}

func (f *factory) scrubRemainder(r claim.Remainder) claim.Remainder {
	r.Reason, r.Evidence, r.Candidates = f.Scrub(r.Reason), f.scrubEvidence(r.Evidence), slices.Clone(r.Candidates)
	for i, c := range r.Candidates {
		r.Candidates[i] = f.scrubCandidate(c)
	}
	return r
}

func (f *factory) scrubCandidate(c claim.Candidate) claim.Candidate {
	if f.Scrub(c.Name()) != c.Name() {
		c.ID, c.Identity = secret.Mask, nil
	}
	c.Label = f.Scrub(c.Label)
	return c
}

func (f *factory) scrubEvidence(evidence []claim.Evidence) (scrubbed []claim.Evidence) {
	for _, e := range evidence {
		scrubbed = append(scrubbed, claim.Evidence{Basis: e.Basis, Detail: f.Scrub(e.Detail)})
	}
	return scrubbed
}

func (r *plannedReport) print(out io.Writer, style render.Style) {
	if len(r.Matches)+len(r.Remaining) == 0 {
		fmt.Fprintln(out, "The plan creates nothing.")
	}
	if len(r.Matches) > 0 {
		fmt.Fprintln(out, style.Bold("Matched:"))
		for _, pair := range r.Matches {
			fmt.Fprintf(out, "  %s is %s\n", style.Bold(render.Line(pair.Address)), describeCandidate(pair.Candidate))
			printEvidence(out, pair.Evidence)
		}
		fmt.Fprintln(out)
	}
	if len(r.Remaining) == 0 {
		return
	}
	fmt.Fprintln(out, style.Bold("An apply would still create:"))
	for _, left := range r.Remaining {
		fmt.Fprintf(out, "  %s: %s.\n", style.Bold(render.Line(left.Address)), render.Line(left.Reason))
		printEvidence(out, left.Evidence)
		for i, command := range left.Commands {
			if c := left.Candidates[i]; command == "" {
				fmt.Fprintf(out, "    %s\n", describeCandidate(c))
			} else if c.Label != "" {
				fmt.Fprintf(out, "    %s  # %s\n", command, render.Line(c.Label))
			} else {
				fmt.Fprintf(out, "    %s\n", command)
			}
		}
		if left.NeedsPerson() {
			printUnshown(out, left.Remainder)
		}
	}
	fmt.Fprintln(out)
}

func printEvidence(out io.Writer, evidence []claim.Evidence) {
	for _, e := range evidence {
		fmt.Fprintf(out, "    %-12s %s\n", e.Basis, render.Line(e.Detail))
	}
}

func printUnshown(out io.Writer, r claim.Remainder) {
	if more := r.Total - len(r.Candidates); more > 0 {
		fmt.Fprintf(out, "    and %d more, which tfsurgeon discover lists\n", more)
	}
}

func describeCandidate(c claim.Candidate) string {
	if c.Label == "" {
		return render.Line(c.Name())
	}
	return render.Line(c.Name() + " (" + c.Label + ")")
}
