package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/txn"
	"github.com/tfsurgeon/tfsurgeon/internal/upgrade"
	"github.com/tfsurgeon/tfsurgeon/internal/verify"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// reportUpgrade tells of the corrections in place of a difference, in which every object would appear.
func (w *write) reportUpgrade(old *statefile.State, notes []statefile.UpgradeNote) {
	w.Condensed = true
	w.document = struct {
		VersionBefore int                     `json:"version_before"`
		Corrections   []statefile.UpgradeNote `json:"corrections"`
	}{old.Version(), notes}

	var texts []string
	subjects := map[string][]string{}
	for _, note := range notes {
		if subjects[note.Text] == nil {
			texts = append(texts, note.Text)
		}
		subjects[note.Text] = append(subjects[note.Text], note.Subject)
	}
	for _, text := range texts {
		if list := slices.Compact(subjects[text]); list[0] != "" {
			text += ":\n  " + strings.Join(list, "\n  ")
		}
		w.Notes = append(w.Notes, text)
	}
}

// upgradeVerifier judges the candidate's plan alone. What the legacy state plans, if it can, excuses nothing.
func (w *write) upgradeVerifier(runner *tfrun.Runner) func(context.Context, *txn.Side, *tfrun.Runner, verify.Request) (*verify.Verdict, error) {
	return func(ctx context.Context, side *txn.Side, _ *tfrun.Runner, request verify.Request) (*verify.Verdict, error) {
		plan, err := runner.Plan(ctx, tfrun.Input{State: side.Candidate.Text()})
		if err != nil {
			return nil, err
		}
		harmful := upgrade.Harmful(side.Candidate, plan)
		for _, c := range harmful {
			request.MustBeNoOp = append(request.MustBeNoOp, c.Address)
		}
		if request.Policy != verify.Clean {
			request.Policy, request.Expected = verify.NoWorse, func(tfrun.Change) bool { return true }
		}
		verdict, err := side.Verify(ctx, runner, request)
		if err != nil {
			return nil, err
		}
		for i, finding := range verdict.Findings {
			if finding.Standing == verify.Expected { // Tolerated, but not the purpose.
				verdict.Findings[i].Standing = verify.Allowed
			}
		}
		for _, advice := range upgrade.Advice(side.Candidate, harmful) {
			w.Notes = append(w.Notes, advice)
			fmt.Fprintln(w.Screen(), render.Text(advice))
		}
		return verdict, nil
	}
}
