package cli

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/setcheck"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
)

// setReport counts a set's findings by kind, and keeps only those that it will print.
type setReport struct {
	verbose bool
	counts  map[doctor.Severity]int
	kinds   []*findingKind
	// unsound names the states that have an error or a warning.
	unsound map[string]bool
}

// findingKind is the findings of one code and severity.
type findingKind struct {
	code     doctor.Code
	severity doctor.Severity
	count    int
	shown    []stateFinding
	// rest names the states of those that are not shown.
	rest []string
}

type stateFinding struct {
	state string
	setcheck.Finding
}

const (
	// A state with many findings of a kind must not crowd out the others.
	shownOfASet   = 10
	shownOfAState = 3
)

func newSetReport(verbose bool) *setReport {
	return &setReport{verbose: verbose, unsound: map[string]bool{}, counts: map[doctor.Severity]int{doctor.Error: 0, doctor.Warning: 0, doctor.Note: 0}}
}

func (r *setReport) add(state string, findings []setcheck.Finding) {
	shownHere := map[*findingKind]int{}
	for _, finding := range findings {
		r.counts[finding.Severity]++
		if finding.Severity != doctor.Note {
			r.unsound[state] = true
		}
		kind := r.kindOf(finding.Finding)
		kind.count++
		hasRoom := len(kind.shown) < shownOfASet && shownHere[kind] < shownOfAState
		switch {
		case r.verbose, hasRoom && finding.Severity != doctor.Note:
			kind.shown = append(kind.shown, stateFinding{state, finding})
			shownHere[kind]++
		case len(kind.rest) == 0 || kind.rest[len(kind.rest)-1] != state:
			kind.rest = append(kind.rest, state)
		}
	}
}

func (r *setReport) kindOf(finding doctor.Finding) *findingKind {
	for _, kind := range r.kinds {
		if kind.code == finding.Code && kind.severity == finding.Severity {
			return kind
		}
	}
	kind := &findingKind{code: finding.Code, severity: finding.Severity}
	r.kinds = append(r.kinds, kind)
	return kind
}

func (r *setReport) isSound() bool { return len(r.unsound) == 0 }

// print leaves write errors to Flush.
func (r *setReport) print(w io.Writer, style termtext.Style, coverage session.Coverage) error {
	out := bufio.NewWriter(w)
	for _, severity := range []doctor.Severity{doctor.Error, doctor.Warning, doctor.Note} {
		for _, kind := range r.kinds {
			if kind.severity == severity && len(kind.shown) > 0 {
				kind.print(out, style)
			}
		}
	}
	switch {
	case !r.isSound():
		fmt.Fprintf(out, "%s and %s in %s.\n",
			termtext.Count(r.counts[doctor.Error], "error"), termtext.Count(r.counts[doctor.Warning], "warning"), termtext.Count(len(r.unsound), "state"))
	case coverage.Err() == nil:
		fmt.Fprintf(out, "%s in %s.\n", style.Green("No problems found"), termtext.Count(coverage.States, "state"))
	}
	brief := slices.DeleteFunc(slices.Clone(r.kinds), func(kind *findingKind) bool { return len(kind.shown) > 0 })
	for _, kind := range brief {
		fmt.Fprintln(out, style.Dim(termtext.Line(fmt.Sprintf("note %s: %s", kind.code, termtext.Some(kind.rest, shownOfAKind)))))
	}
	if len(brief) > 0 {
		fmt.Fprintln(out, style.Dim(aboutNotes))
	}
	return out.Flush()
}

func (k *findingKind) print(out io.Writer, style termtext.Style) {
	printFindingHeading(out, style, k.severity, k.code, k.count)
	for _, finding := range k.shown {
		fmt.Fprintf(out, "  %s: %s\n", style.Bold(termtext.Line(finding.state)), termtext.Line(finding.String()))
		fmt.Fprintf(out, "    Cure: %s\n", termtext.Line(finding.Cure))
		if finding.Command != "" {
			fmt.Fprintf(out, "    Run: %s\n", termtext.Line(finding.Command))
		}
	}
	if hidden := k.count - len(k.shown); hidden > 0 {
		fmt.Fprintf(out, "  and %d more, which --verbose and --csv list, in %s\n", hidden, termtext.Line(termtext.Some(k.rest, shownOfASet)))
	}
	fmt.Fprintln(out)
}
