package adoption

import (
	"context"
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/adopt"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/planmatch"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/workbench"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/review"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

func reviewRequests(host *ui.Host, command string, batch workbench.Batch, requests []adopt.Request) {
	review.Open(host, review.Request{
		Title: "Adopt " + termtext.Count(len(requests), "object"), Command: command,
		Propose: func(ctx context.Context, job *ui.Job, s *stage.Stage, w *workbench.Write) error {
			return propose(ctx, job, s, w, batch, requests)
		},
	})
}

func reviewPlanned(host *ui.Host) {
	review.Open(host, review.Request{
		Title: "Adopt the plan's creates", Command: "adopt --planned",
		Propose: func(ctx context.Context, job *ui.Job, s *stage.Stage, w *workbench.Write) error {
			result, err := w.ClaimPlanned(ctx, planmatch.Request{
				// The search writes nothing, and propose asks about what was not read.
				Adopt: adopt.Options{ShowSensitive: w.Bench.ShowSensitive, AllowUnread: []string{"*"}},
				Ask: func(ctx context.Context, r planmatch.Remainder) (int, error) {
					return askForMatch(ctx, job, w.Bench.ScrubRemainder(r))
				},
				Progress: func(round, matches int) {
					fmt.Fprintln(w.Screen(), workbench.DescribeMatching(w.Style, round, matches))
				},
			}, workbench.OtherStates{Ask: askAboutUnread(job)})
			if err != nil {
				return err
			}
			return propose(ctx, job, s, w, w.ReportClaims(result), result.Requests)
		},
	})
}

// askForMatch puts "none" under the cursor, so that Enter by habit claims nothing.
func askForMatch(ctx context.Context, job *ui.Job, r planmatch.Remainder) (int, error) {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s.\n", ui.Bold.Render(termtext.Line(r.Address)), termtext.Line(r.Reason))
	workbench.PrintEvidence(&text, r.Evidence)
	workbench.PrintUnshown(&text, r)
	text.WriteString(ui.Yellow.Render("Destroying this address will delete the object that you choose."))
	choices := []string{"none of them"}
	for _, c := range r.Candidates {
		choices = append(choices, workbench.DescribeCandidate(c))
	}
	i, err := job.Ask(ctx, "Which object is it?", text.String(), choices)
	return max(i-1, -1), err
}

// propose tells of each round as it starts, and then of each object.
func propose(ctx context.Context, job *ui.Job, s *stage.Stage, w *workbench.Write, batch workbench.Batch, requests []adopt.Request) error {
	opts := adopt.Options{
		Requests: requests, ShowSensitive: w.Bench.ShowSensitive, AllowUnverified: w.AllowUnverified,
		Progress: func(r adopt.Round) { fmt.Fprintln(w.Screen(), workbench.DescribeRound(w.Style, r)) },
		ConfirmUnread: func(ctx context.Context, address, risk string) (bool, error) {
			text := ui.Bold.Render(termtext.Line(address)) + ": " + termtext.Line(risk) + "."
			i, err := job.Ask(ctx, "Adopt it all the same?", text, []string{"no, leave it out", "yes, adopt it"})
			return i == 1, err
		},
	}
	result, proposal, err := w.PrepareBatch(ctx, batch, opts)
	if err != nil {
		return err
	}
	if len(requests) > 0 {
		fmt.Fprintln(w.Screen())
	}
	if err := result.Print(w, true); err != nil {
		return err
	}
	if failed := result.Summary.Failed; failed > 0 && result.Summary.Converged == 0 {
		return result.Failure("cannot be adopted")
	} else if failed > 0 {
		w.Notes = append(w.Notes, "Left out, for the causes above: "+termtext.Count(failed, "object")+".")
	}
	if note := stagedNote(s); note != "" {
		w.Notes = append(w.Notes, note)
	}
	return w.ProposeAdoption(proposal, opts)
}
