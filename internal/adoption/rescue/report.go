package rescue

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/otherstates"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/planmatch"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/locks"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/merge"
)

// Report is a recovery without secrets, and its JSON.
type Report struct {
	// Safe is true of the state as it is stored now, and SafeOnceWritten of the proposed one.
	Safe            bool                `json:"safe"`
	SafeOnceWritten bool                `json:"safe_once_written"`
	Locked          bool                `json:"locked"`
	Locks           []locks.Lock        `json:"locks"`
	Released        bool                `json:"released"`
	Since           time.Time           `json:"since,omitzero"`
	Errored         *erroredReport      `json:"errored,omitempty"`
	Matches         []planmatch.Pair    `json:"matches"`
	Tainted         []Tainted           `json:"tainted"`
	Unfinished      []Unfinished        `json:"unfinished"`
	Gone            []Gone              `json:"gone"`
	Duplicates      []Duplicate         `json:"duplicates"`
	Unplanned       []Stray             `json:"unplanned"`
	Creates         []remainingCreate   `json:"creates"`
	Doubts          []Doubt             `json:"doubts"`
	Checked         []Doubt             `json:"checked"`
	Others          *otherstates.Others `json:"other_states,omitempty"`

	// sess and target lead each printed command to the same state.
	sess   *session.Session
	target locate.Target
}

type erroredReport struct {
	Path       string        `json:"path"`
	Action     string        `json:"action"`
	SetAsideAs string        `json:"set_aside_as"`
	Merge      *merge.Report `json:"merge,omitempty"`
}

type remainingCreate struct {
	Create
	Cause      planmatch.Cause       `json:"cause,omitempty"`
	Candidates []planmatch.Candidate `json:"candidates,omitempty"`
	// Commands has, for each candidate of a tie or a weak match, the command that would settle on it, or "".
	Commands []string `json:"commands,omitempty"`
}

func (r *Report) fill(plan *Plan) {
	planned := planmatch.NewReport(r.sess, plan.Claims)
	r.Matches = planned.Matches
	r.Tainted = plan.Tainted
	r.Unfinished = plan.Unfinished
	searched := map[string]planmatch.ReportedRemainder{}
	for _, left := range planned.Remaining {
		searched[left.Address] = left
	}
	for _, c := range plan.Creates {
		c.Reason = r.sess.Scrub(c.Reason)
		left := searched[c.Address]
		r.Creates = append(r.Creates, remainingCreate{c, left.Cause, left.Candidates, left.Commands})
	}
	for _, g := range plan.Gone {
		g.ID = r.sess.Scrub(g.ID)
		r.Gone = append(r.Gone, g)
	}
	for _, d := range plan.Duplicates {
		d.ID = r.sess.Scrub(d.ID)
		r.Duplicates = append(r.Duplicates, d)
	}
	for _, u := range plan.Unplanned {
		u.ID = r.sess.Scrub(u.ID)
		r.Unplanned = append(r.Unplanned, u)
	}
	r.Doubts = r.scrubDoubts(plan.Doubts)
	r.Checked = r.scrubDoubts(plan.Checked)
}

func (r *Report) scrubDoubts(doubts []Doubt) (scrubbed []Doubt) {
	for _, d := range doubts {
		if d.Kind == MadeTwice {
			d.Subject = r.sess.Scrub(d.Subject)
		}
		d.Reason = r.sess.Scrub(d.Reason)
		scrubbed = append(scrubbed, d)
	}
	return scrubbed
}

func (r *Report) command(words ...string) string {
	return r.sess.Command(r.target, words...)
}

// printSection prints nothing for no items. describe gives an item's line, and any that go below it.
func printSection[T any](out io.Writer, heading string, items []T, describe func(T) []string) {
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
func (r *Report) print(out io.Writer, style termtext.Style) {
	if e := r.Errored; e != nil {
		fmt.Fprintf(out, "%s will be %s, and set aside as %s.\n\n", style.Bold("errored.tfstate"), e.Action, filepath.Base(e.SetAsideAs))
	}
	printSection(out, style.Bold("Found, and to be recorded:"), r.Matches, func(m planmatch.Pair) []string {
		lines := []string{m.Address + " is " + planmatch.DescribeCandidate(m.Candidate)}
		for _, e := range m.Evidence {
			lines = append(lines, fmt.Sprintf("%-12s %s", e.Basis, e.Detail))
		}
		return lines
	})
	printSection(out, style.Bold("Tainted:"), r.Tainted, func(t Tainted) []string {
		switch {
		case t.Untainted:
			return []string{t.Address + " matches its configuration, and will be untainted."}
		case t.Matches:
			return []string{t.Address + " matches its configuration. " + r.sess.Hintf("To keep it, add %s.", hint.Untaint)}
		}
		return []string{
			t.Address + " differs from its configuration in " + termtext.Some(t.Differing, 5) + ".",
			"To keep it all the same: " + r.command("untaint", t.Address),
		}
	})
	printSection(out, style.Bold("In the state, and not found:"), r.Gone, func(g Gone) []string {
		fate := "stays until the next apply" + r.sess.Hintf(", or %s", hint.ForgetGone)
		if g.Forgotten {
			fate = "will be forgotten"
		}
		return []string{fmt.Sprintf("%s (ID %q) %s.", g.Address, g.ID, fate)}
	})
}

// conclude says what is left, and whether to apply. settled means that the stored state is the proposed one.
func (r *Report) conclude(out io.Writer, style termtext.Style, settled bool) {
	fmt.Fprintln(out)
	certain := slices.DeleteFunc(slices.Clone(r.Creates), func(c remainingCreate) bool { return c.MayExist })
	printSection(out, style.Bold("An apply would create:"), certain, func(c remainingCreate) []string {
		return []string{c.Address + ": " + c.Reason + "."}
	})
	printSection(out, style.Bold("Checked by you:"), r.Checked, func(d Doubt) []string {
		return []string{d.Subject + ": " + d.Reason + "."}
	})
	printSection(out, style.Bold("Check before you apply:"), r.Doubts, r.describeDoubt)
	switch {
	case !r.SafeOnceWritten:
		fmt.Fprintln(out, r.sess.Hintf("Once you have settled one, run rescue again with its name, as in %s", hint.Checked.To(r.Doubts[0].Subject)))
		fmt.Fprintf(out, "%s: %s to check.\n", style.Red("Applying again is not known to be safe"), termtext.Count(len(r.Doubts), "thing"))
	case settled:
		fmt.Fprintf(out, "%s: if this is the code that the apply ran, it would make nothing twice. Review its plan as usual.\n", style.Green("Applying again is safe"))
	default:
		fmt.Fprintln(out, style.Yellow("Do not apply yet."), "Once this is written, and the state is unlocked, applying again will be safe.")
	}
}

// describeDoubt adds the commands that would settle a doubt.
func (r *Report) describeDoubt(d Doubt) []string {
	lines := []string{d.Subject + ": " + d.Reason + ".", d.Check}
	if d.Kind == ProvisionerCutOff {
		return append(lines, r.command("taint", d.Subject))
	}
	for _, c := range r.Creates {
		if d.Kind != MayExist || c.Address != d.Subject {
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
