package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/claim"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/internal/rescue"
	"github.com/tfsurgeon/tfsurgeon/internal/workbench"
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
	Matches         []claim.Pair        `json:"matches"`
	Tainted         []rescue.Tainted    `json:"tainted"`
	Unfinished      []rescue.Unfinished `json:"unfinished"`
	Gone            []rescue.Gone       `json:"gone"`
	Duplicates      []rescue.Duplicate  `json:"duplicates"`
	Unplanned       []rescue.Stray      `json:"unplanned"`
	Creates         []remainingCreate   `json:"creates"`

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
	Cause      claim.Cause       `json:"cause,omitempty"`
	Candidates []claim.Candidate `json:"candidates,omitempty"`
	// Commands has, for each candidate of a tie or a weak match, the command that would settle on it, or "".
	Commands []string `json:"commands,omitempty"`
}

func (r *rescueReport) fill(f *factory, plan *rescue.Plan) {
	planned := f.PlannedReport(plan.Claims)
	r.Matches, r.Tainted, r.Unfinished = planned.Matches, plan.Tainted, plan.Unfinished
	searched := map[string]workbench.PlannedRemainder{}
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
}

func (r *rescueReport) command(words ...string) string {
	return render.Command(slices.Concat([]string{"tfsurgeon"}, words, r.flags)...)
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
			fmt.Fprintln(out, indent+render.Line(line))
			indent = "    "
		}
	}
	fmt.Fprintln(out)
}

// print shows the recovery plan.
func (r *rescueReport) print(out io.Writer, style render.Style) {
	if e := r.Errored; e != nil {
		fmt.Fprintf(out, "%s will be %s, and set aside as %s.\n\n", style.Bold("errored.tfstate"), e.Action, filepath.Base(e.SetAsideAs))
	}
	printRescueSection(out, style.Bold("Found, and to be recorded:"), r.Matches, func(m claim.Pair) []string {
		lines := []string{m.Address + " is " + workbench.DescribeCandidate(m.Candidate)}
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
			t.Address + " differs from its configuration in " + render.Some(t.Differing, 5) + ".",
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
func (r *rescueReport) conclude(out io.Writer, style render.Style, settled bool) {
	fmt.Fprintln(out)
	stray := func(s rescue.Stray) []string {
		return []string{fmt.Sprintf("%s, for %s: %s.", s.ID, s.Address, s.Reason)}
	}
	printRescueSection(out, style.Bold("Perhaps made twice; check each, and delete it yourself if so:"), r.Duplicates, stray)
	printRescueSection(out, style.Bold("Left unrecorded; check that the code, variables and workspace are the apply's:"), r.Unplanned, stray)
	printRescueSection(out, style.Bold("Recorded as sound, though a provisioner may not have finished; check each:"), r.Unfinished, func(u rescue.Unfinished) []string {
		return []string{u.Address + ": " + u.Reason + ".", "To have it made again: " + r.command("taint", u.Address)}
	})
	var certain, doubtful []remainingCreate
	for _, c := range r.Creates {
		if c.MayExist {
			doubtful = append(doubtful, c)
		} else {
			certain = append(certain, c)
		}
	}
	describe := func(c remainingCreate) []string {
		lines := []string{c.Address + ": " + c.Reason + "."}
		for i, command := range c.Commands {
			if command == "" {
				command = workbench.DescribeCandidate(c.Candidates[i])
			}
			lines = append(lines, command)
		}
		return lines
	}
	printRescueSection(out, style.Bold("An apply would create:"), certain, describe)
	printRescueSection(out, style.Bold("An apply would create these, which may exist already:"), doubtful, describe)
	var risks []string
	if len(doubtful) > 0 {
		risks = append(risks, "it could make "+render.Count(len(doubtful), "duplicate"))
	}
	if len(r.Unplanned) > 0 {
		risks = append(risks, "it would overlook "+render.Count(len(r.Unplanned), "object")+" in the log")
	}
	if tainted := slices.DeleteFunc(slices.Clone(r.Tainted), func(t rescue.Tainted) bool { return t.Untainted }); len(tainted) > 0 {
		risks = append(risks, "it would destroy "+render.Count(len(tainted), "tainted object"))
	}
	if successors := slices.DeleteFunc(slices.Clone(r.Unfinished), func(u rescue.Unfinished) bool { return !u.Replaces }); len(successors) > 0 {
		risks = append(risks, "it would destroy what "+render.Count(len(successors), "unchecked object")+" replaced")
	}
	switch {
	case !r.SafeOnceWritten:
		fmt.Fprintf(out, "%s: %s.\n", style.Red("Applying again is not known to be safe"), strings.Join(risks, ", and "))
	case settled:
		fmt.Fprintf(out, "%s: it would make nothing twice. Review its plan as usual.\n", style.Green("Applying again is safe"))
	default:
		fmt.Fprintln(out, style.Yellow("Do not apply yet."), "Once this is written, and the state is unlocked, applying again will be safe.")
	}
}
