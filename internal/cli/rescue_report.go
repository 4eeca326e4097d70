package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/otherstates"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/planmatch"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/rescue"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
)

// rescueReport is a recovery without secrets, and its JSON.
type rescueReport struct {
	// Safe is true of the state as it is stored now, and SafeOnceWritten of the proposed one.
	Safe            bool                `json:"safe"`
	SafeOnceWritten bool                `json:"safe_once_written"`
	Locked          bool                `json:"locked"`
	Locks           []lockDocument      `json:"locks"`
	Released        bool                `json:"released"`
	Since           time.Time           `json:"since,omitzero"`
	Errored         *erroredReport      `json:"errored,omitempty"`
	Matches         []planmatch.Pair    `json:"matches"`
	Tainted         []rescue.Tainted    `json:"tainted"`
	Unfinished      []rescue.Unfinished `json:"unfinished"`
	Gone            []rescue.Gone       `json:"gone"`
	Duplicates      []rescue.Duplicate  `json:"duplicates"`
	Unplanned       []rescue.Stray      `json:"unplanned"`
	Creates         []remainingCreate   `json:"creates"`
	Doubts          []rescue.Doubt      `json:"doubts"`
	Checked         []rescue.Doubt      `json:"checked"`
	Others          *otherstates.Others `json:"other_states,omitempty"`

	// flags end each printed command, so that it finds the same state.
	flags []string
}

type erroredReport struct {
	Path       string       `json:"path"`
	Action     string       `json:"action"`
	SetAsideAs string       `json:"set_aside_as"`
	Merge      *mergeReport `json:"merge,omitempty"`
}

type remainingCreate struct {
	rescue.Create
	Cause      planmatch.Cause       `json:"cause,omitempty"`
	Candidates []planmatch.Candidate `json:"candidates,omitempty"`
	// Commands has, for each candidate of a tie or a weak match, the command that would settle on it, or "".
	Commands []string `json:"commands,omitempty"`
}

func (r *rescueReport) fill(f *factory, plan *rescue.Plan) {
	planned := planmatch.NewReport(f.Session, plan.Claims)
	r.Matches, r.Tainted, r.Unfinished = planned.Matches, plan.Tainted, plan.Unfinished
	searched := map[string]planmatch.ReportedRemainder{}
	for _, left := range planned.Remaining {
		searched[left.Address] = left
	}
	for _, c := range plan.Creates {
		c.Reason = f.Scrub(c.Reason)
		left := searched[c.Address]
		r.Creates = append(r.Creates, remainingCreate{c, left.Cause, left.Candidates, left.Commands})
	}
	for _, g := range plan.Gone {
		g.ID = f.Scrub(g.ID)
		r.Gone = append(r.Gone, g)
	}
	for _, d := range plan.Duplicates {
		d.ID = f.Scrub(d.ID)
		r.Duplicates = append(r.Duplicates, d)
	}
	for _, u := range plan.Unplanned {
		u.ID = f.Scrub(u.ID)
		r.Unplanned = append(r.Unplanned, u)
	}
	r.Doubts = scrubDoubts(f, plan.Doubts)
	r.Checked = scrubDoubts(f, plan.Checked)
}

func scrubDoubts(f *factory, doubts []rescue.Doubt) (scrubbed []rescue.Doubt) {
	for _, d := range doubts {
		if d.Kind == rescue.MadeTwice {
			d.Subject = f.Scrub(d.Subject)
		}
		d.Reason = f.Scrub(d.Reason)
		scrubbed = append(scrubbed, d)
	}
	return scrubbed
}

func (r *rescueReport) command(words ...string) string {
	return termtext.Command(slices.Concat([]string{"tfsurgeon"}, words, r.flags)...)
}

// printRescueSection prints nothing for no items. describe gives an item's line, and any that go below it.
func printRescueSection[T any](out io.Writer, heading string, items []T, describe func(T) []string) {
	if len(items) == 0 {
		return
	}
	fmt.Fprintln(out, heading)
	for _, item := range items {
		indent := "  "
		for _, line := range describe(item) {
			fmt.Fprintln(out, indent+termtext.Line(line))
			indent = "    "
		}
	}
	fmt.Fprintln(out)
}

// print shows the recovery plan.
func (r *rescueReport) print(out io.Writer, style termtext.Style) {
	if e := r.Errored; e != nil {
		fmt.Fprintf(out, "%s will be %s, and set aside as %s.\n\n", style.Bold("errored.tfstate"), e.Action, filepath.Base(e.SetAsideAs))
	}
	printRescueSection(out, style.Bold("Found, and to be recorded:"), r.Matches, func(m planmatch.Pair) []string {
		lines := []string{m.Address + " is " + planmatch.DescribeCandidate(m.Candidate)}
		for _, e := range m.Evidence {
			lines = append(lines, fmt.Sprintf("%-12s %s", e.Basis, e.Detail))
		}
		return lines
	})
	printRescueSection(out, style.Bold("Tainted:"), r.Tainted, func(t rescue.Tainted) []string {
		switch {
		case t.Untainted:
			return []string{t.Address + " matches its configuration, and will be untainted."}
		case t.Matches:
			return []string{t.Address + " matches its configuration. To keep it, add --untaint."}
		}
		return []string{
			t.Address + " differs from its configuration in " + termtext.Some(t.Differing, 5) + ".",
			"To keep it all the same: " + r.command("untaint", t.Address),
		}
	})
	printRescueSection(out, style.Bold("In the state, and not found:"), r.Gone, func(g rescue.Gone) []string {
		fate := "stays until the next apply, or --forget-gone"
		if g.Forgotten {
			fate = "will be forgotten"
		}
		return []string{fmt.Sprintf("%s (ID %q) %s.", g.Address, g.ID, fate)}
	})
}

// conclude says what is left, and whether to apply. settled means that the stored state is the proposed one.
func (r *rescueReport) conclude(out io.Writer, style termtext.Style, settled bool) {
	fmt.Fprintln(out)
	certain := slices.DeleteFunc(slices.Clone(r.Creates), func(c remainingCreate) bool { return c.MayExist })
	printRescueSection(out, style.Bold("An apply would create:"), certain, func(c remainingCreate) []string {
		return []string{c.Address + ": " + c.Reason + "."}
	})
	printRescueSection(out, style.Bold("Checked by you:"), r.Checked, func(d rescue.Doubt) []string {
		return []string{d.Subject + ": " + d.Reason + "."}
	})
	printRescueSection(out, style.Bold("Check before you apply:"), r.Doubts, r.describeDoubt)
	switch {
	case !r.SafeOnceWritten:
		fmt.Fprintf(out, "Once you have settled one, run rescue again with its name, as in %s\n", termtext.Command("--checked", r.Doubts[0].Subject))
		fmt.Fprintf(out, "%s: %s to check.\n", style.Red("Applying again is not known to be safe"), termtext.Count(len(r.Doubts), "thing"))
	case settled:
		fmt.Fprintf(out, "%s: if this is the code that the apply ran, it would make nothing twice. Review its plan as usual.\n", style.Green("Applying again is safe"))
	default:
		fmt.Fprintln(out, style.Yellow("Do not apply yet."), "Once this is written, and the state is unlocked, applying again will be safe.")
	}
}

// describeDoubt adds the commands that would settle a doubt.
func (r *rescueReport) describeDoubt(d rescue.Doubt) []string {
	lines := []string{d.Subject + ": " + d.Reason + ".", d.Check}
	if d.Kind == rescue.ProvisionerCutOff {
		return append(lines, r.command("taint", d.Subject))
	}
	for _, c := range r.Creates {
		if d.Kind != rescue.MayExist || c.Address != d.Subject {
			continue
		}
		for i, command := range c.Commands {
			if command == "" {
				command = planmatch.DescribeCandidate(c.Candidates[i])
			}
			lines = append(lines, command)
		}
	}
	return lines
}
