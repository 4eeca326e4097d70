package setwrite

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/planreport"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
)

const (
	// mostNames is how many states stand for those that share a line.
	mostNames = 3
	// mostLines bounds the kinds of change and the states left out. Notes and verdicts are never cut, since they warn.
	mostLines = 20
)

// shared is a text, and the states that it is true of.
type shared struct {
	text  string
	names []string
}

// share groups the parts by their texts, with the commonest first.
func share(parts []*Part, texts func(*Part) []string) []shared {
	var groups []shared
	positions := map[string]int{}
	for _, p := range parts {
		seen := map[string]bool{}
		for _, text := range texts(p) {
			if seen[text] {
				continue
			}
			seen[text] = true
			if _, known := positions[text]; !known {
				positions[text] = len(groups)
				groups = append(groups, shared{text: text})
			}
			names, isOfSome := p.Change.Only[text]
			if !isOfSome {
				names = p.names()
			}
			group := &groups[positions[text]]
			group.names = append(group.names, names...)
		}
	}
	groups = slices.DeleteFunc(groups, func(group shared) bool { return group.text == "" })
	slices.SortStableFunc(groups, func(a, b shared) int { return len(b.names) - len(a.names) })
	return groups
}

func printShared(out io.Writer, groups []shared, most int) {
	for _, group := range groups[:min(len(groups), most)] {
		fmt.Fprintln(out, termtext.Text(group.text))
		fmt.Fprintf(out, "    in %s: %s\n", termtext.Count(len(group.names), "state"), termtext.Line(termtext.Some(group.names, mostNames)))
	}
	if len(groups) > most {
		fmt.Fprintf(out, "And %d more.\n", len(groups)-most)
	}
}

// Preview prints what is to be written, each kind of change once.
func (r *Run) Preview(out io.Writer) {
	ready := r.With(Ready)
	if r.Verbose {
		for _, p := range ready {
			fmt.Fprintf(out, "%s\n%s\n", r.Style.Bold("# In "+termtext.Line(p.Member.Name())), p.Change.Detail)
		}
	}
	printShared(out, share(ready, func(p *Part) []string { return p.Change.Kinds }), mostLines)
	for _, groups := range [][]shared{
		share(ready, func(p *Part) []string { return p.Change.Notes }),
		share(ready, func(p *Part) []string { return []string{p.Change.Verdict} }),
	} {
		printShared(out, groups, len(groups))
	}
	if len(ready) == 0 {
		return
	}
	printShared(out, share(r.With(Failed), func(p *Part) []string {
		cause, _, _ := strings.Cut(p.Message, "\n")
		return []string{"Left out: " + cause}
	}), mostLines)
	fmt.Fprintln(out, r.Style.Bold(r.Summary()))
}

// Summary counts the states by their status.
func (r *Run) Summary() string {
	var counts []string
	count := func(n int, text string) {
		if n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, text))
		}
	}
	written := r.With(Written)
	ready := r.With(Ready)
	unchanged := r.With(Unchanged)
	sound := slices.DeleteFunc(slices.Clone(unchanged), func(p *Part) bool { return p.Err != nil })
	count(CountStates(written), "written"+levelsOf(written))
	count(CountStates(ready), "to write"+levelsOf(ready))
	count(CountStates(sound), "with nothing to change")
	count(CountStates(unchanged)-CountStates(sound), "left to you")
	count(CountStates(r.With(Failed)), "failed")
	text := termtext.Count(CountStates(r.Parts), "state")
	if len(counts) > 0 {
		text += ": " + strings.Join(counts, ", ")
	}
	return strings.Join(append([]string{text}, r.Coverage.Others()...), "; ") + "."
}

// levelsOf counts the verdicts, so that none is said of a state that lacks it.
func levelsOf(parts []*Part) string {
	var counts []string
	for _, group := range share(parts, func(p *Part) []string { return []string{string(p.Change.Level)} }) {
		counts = append(counts, fmt.Sprintf("%d %s", len(group.names), planreport.Level(verify.Level(group.text))))
	}
	return " (" + strings.Join(counts, ", ") + ")"
}

// PrintNext prints what the user has to do after the writes.
func (r *Run) PrintNext(out io.Writer) {
	groups := share(r.With(Written), func(p *Part) []string { return p.Change.Next })
	printShared(out, groups, len(groups))
}
