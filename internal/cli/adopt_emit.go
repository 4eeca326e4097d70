package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/propose"
	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/recorder"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/planreport"
)

// proposeAdoption hands the transaction an adoption and, with --emit, the script for what no import block can bring in.
func proposeAdoption(ctx context.Context, w *write, proposal *engine.Proposal, opts engine.Options) error {
	scripted := propose.Scripted(proposal, opts)
	if len(scripted) == 0 {
		return propose.Adoption(w.Write, proposal, opts)
	}
	script, err := recorder.Adoptions(ctx, w.Session, w.f.recordReader(), w.Sides[0].Target, scripted)
	if err != nil {
		return err
	}
	var addresses []string
	for _, action := range scripted {
		addresses = append(addresses, action.Address)
	}
	w.Notes = append(w.Notes, fmt.Sprintf("No import block can bring in %s. Before the next apply, which would create %s again, run: %s",
		termtext.Some(addresses, 5), termtext.Count(len(addresses), "object"), termtext.Command("tfsurgeon", "run", recorder.AdoptionScript, "--verify=no-worse")))
	return propose.Adoption(w.Write, proposal, opts, script)
}

// printAdoptionMarkdown prints a description for a pull request. It has nothing for a command that was mistyped.
func (f *factory) printAdoptionMarkdown(ctx context.Context, w *write, result *propose.BatchResult, failure error) error {
	if !f.flags.markdown || is[*cmdline.UsageError](failure) {
		return nil
	}
	var outcome strings.Builder
	headline := "failed."
	if w != nil && w.Sides[0].Verdict != nil {
		headline = planreport.Level(w.Sides[0].Verdict.Level) + "."
		_ = planreport.Verdict(&outcome, termtext.Style{}, w.Sides[0].Verdict) // A Builder never fails.
		for _, note := range w.Notes {
			fmt.Fprintln(&outcome, termtext.Line(note))
		}
	} else if failure == nil {
		headline = "nothing to adopt."
	}
	if failure != nil {
		fmt.Fprintln(&outcome, "Error:", termtext.Text(f.report(ctx, failure)))
	}
	f.progress.Stop()
	return result.Markdown(f.out, headline, f.Scrub(termtext.RelativePaths(outcome.String())))
}
