package planmatch

import (
	"fmt"
	"io"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// Report is a planmatch.Result without secrets, and its JSON.
type Report struct {
	Matches   []Pair              `json:"matches"`
	Remaining []ReportedRemainder `json:"remaining"`
	Rounds    int                 `json:"rounds"`
}

// ReportedRemainder is a create that an apply would still make.
type ReportedRemainder struct {
	Remainder
	// Commands has, for each candidate, the command that would settle on it, or "".
	Commands []string `json:"commands,omitempty"`
}

// NewReport removes a result's secrets, and adds the commands that settle its ties.
func NewReport(sess *session.Session, result *Result) *Report {
	report := &Report{Matches: []Pair{}, Remaining: []ReportedRemainder{}, Rounds: result.Rounds}
	for _, pair := range result.Matches {
		pair.Candidate = scrubCandidate(sess, pair.Candidate)
		pair.Evidence = scrubEvidence(sess, pair.Evidence)
		report.Matches = append(report.Matches, pair)
	}
	for _, r := range result.Remaining {
		entry := ReportedRemainder{Remainder: ScrubRemainder(sess, r)}
		for _, c := range entry.Candidates {
			if r.NeedsPerson() {
				entry.Commands = append(entry.Commands, settlingCommand(sess, r.Address, c))
			}
		}
		report.Remaining = append(report.Remaining, entry)
	}
	return report
}

// settlingCommand repeats the flags that chose the state, or it would adopt into another one.
func settlingCommand(sess *session.Session, address string, c Candidate) string {
	if c.ID == "" || c.ID == secret.Mask {
		return ""
	}
	flags := sess.Flags(locate.Target{})
	words := append([]string{"tfsurgeon", "adopt"}, flags...)
	if c.ID[0] == '-' {
		words = append(words, "--")
	}
	return termtext.Command(append(words, address, c.ID+c.Suffix)...)
}

// ScrubRemainder returns r without secrets.
func ScrubRemainder(sess *session.Session, r Remainder) Remainder {
	r.Reason = sess.Scrub(r.Reason)
	r.Evidence = scrubEvidence(sess, r.Evidence)
	r.Candidates = slices.Clone(r.Candidates)
	for i, c := range r.Candidates {
		r.Candidates[i] = scrubCandidate(sess, c)
	}
	return r
}

func scrubCandidate(sess *session.Session, c Candidate) Candidate {
	if sess.Scrub(c.Name()) != c.Name() {
		c.ID = secret.Mask
		c.Identity = nil
	}
	c.Label = sess.Scrub(c.Label)
	return c
}

func scrubEvidence(sess *session.Session, evidence []Evidence) (scrubbed []Evidence) {
	for _, e := range evidence {
		scrubbed = append(scrubbed, Evidence{Basis: e.Basis, Detail: sess.Scrub(e.Detail)})
	}
	return scrubbed
}

func (r *Report) print(out io.Writer, style termtext.Style) {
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
func PrintEvidence(out io.Writer, evidence []Evidence) {
	for _, e := range evidence {
		fmt.Fprintf(out, "    %-12s %s\n", e.Basis, termtext.Line(e.Detail))
	}
}

// PrintUnshown counts the candidates that r leaves out, if any.
func PrintUnshown(out io.Writer, r Remainder) {
	if more := r.Total - len(r.Candidates); more > 0 {
		fmt.Fprintf(out, "    and %d more, which tfsurgeon discover lists\n", more)
	}
}

// DescribeCandidate names a candidate on one line.
func DescribeCandidate(c Candidate) string {
	if c.Label == "" {
		return termtext.Line(c.Name())
	}
	return termtext.Line(c.Name() + " (" + c.Label + ")")
}
