package adoption

import (
	"context"
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/otherstates"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/planmatch"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/propose"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/review"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

func reviewRequests(host *ui.Host, command string, batch propose.Batch, requests []engine.Request) {
	review.Open(host, review.Request{
		Title: "Adopt " + termtext.Count(len(requests), "object"), Command: command,
		Propose: func(ctx context.Context, job *ui.Job, s *stage.Stage, w *pipeline.Write) error {
			return proposeBatch(ctx, job, s, w, batch, requests)
		},
	})
}

func reviewPlanned(host *ui.Host) {
	review.Open(host, review.Request{
		Title: "Adopt the plan's creates", Command: "adopt --planned",
		Propose: func(ctx context.Context, job *ui.Job, s *stage.Stage, w *pipeline.Write) error {
			result, err := planmatch.RunFor(ctx, w, Matching(job, w), otherstates.Choices{Ask: w.Ask})
			if err != nil {
				return err
			}
			return proposeBatch(ctx, job, s, w, planmatch.ToBatch(w, result), result.Requests)
		},
	})
}

// Matching is a search for the objects of a plan's creates, which asks its questions in job.
func Matching(job *ui.Job, w *pipeline.Write) planmatch.Request {
	return planmatch.Request{
		Adopt: engine.Options{ShowSensitive: w.Session.ShowSensitive},
		Ask: func(ctx context.Context, r planmatch.Remainder) (int, error) {
			return askForMatch(ctx, job, planmatch.ScrubRemainder(w.Session, r))
		},
		Progress: func(round, matches int) {
			fmt.Fprintln(w.Screen(), planmatch.DescribeMatching(w.Style, round, matches))
		},
	}
}

// askForMatch puts "none" under the cursor, so that Enter by habit claims nothing.
func askForMatch(ctx context.Context, job *ui.Job, r planmatch.Remainder) (int, error) {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s.\n", ui.Bold.Render(termtext.Line(r.Address)), termtext.Line(r.Reason))
	planmatch.PrintEvidence(&text, r.Evidence)
	planmatch.PrintUnshown(&text, r)
	text.WriteString(ui.Yellow.Render("Destroying this address will delete the object that you choose."))
	choices := []string{"none of them"}
	for _, c := range r.Candidates {
		choices = append(choices, planmatch.DescribeCandidate(c))
	}
	i, err := job.Ask(ctx, "Which object is it?", text.String(), choices)
	return max(i-1, -1), err
}

// proposeBatch tells of each round as it starts, and then of each object.
func proposeBatch(ctx context.Context, job *ui.Job, s *stage.Stage, w *pipeline.Write, batch propose.Batch, requests []engine.Request) error {
	opts := engine.Options{
		Requests: requests, ShowSensitive: w.Session.ShowSensitive, AllowUnverified: w.AllowUnverified,
		Progress:      func(r engine.Round) { fmt.Fprintln(w.Screen(), propose.DescribeRound(w.Style, r)) },
		ConfirmUpdate: propose.AskAboutUpdates(w.Ask),
		ConfirmUnread: func(ctx context.Context, address, risk string) (bool, error) {
			text := ui.Bold.Render(termtext.Line(address)) + ": " + termtext.Line(risk) + "."
			i, err := job.Ask(ctx, "Adopt it all the same?", text, []string{"no, leave it out", "yes, adopt it"})
			return i == 1, err
		},
	}
	result, proposal, err := propose.PrepareBatch(ctx, w, batch, opts)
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
	return propose.Adoption(w, proposal, opts)
}
