package cli

import (
	"context"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/workbench"
)

type repairDocument struct {
	Settled []settledDocument `json:"settled"`
	workbench.RepairReport
	Digest *doctor.Step `json:"digest,omitempty"`
}

// choice is the value of --choose that picks an option.
func choice(finding doctor.Finding, option string) string {
	subject := string(finding.Code)
	if finding.Address != "" {
		subject += "@" + finding.Address
	}
	return subject + "=" + option
}

// chooseCommand is the running command with one more answer.
func (f *factory) chooseCommand(finding doctor.Finding, option string) string {
	return f.repeatWith("--choose", choice(finding, option))
}

// optionCommand also has the --discard that the answer needs.
func (r *repair) optionCommand(ctx context.Context, w *write, opts workbench.RepairOptions, chosen string) string {
	flags := []string{"--choose", chosen}
	_, err := w.State(w.Sides[0])
	if err == nil || r.f.canAsk() {
		return r.f.repeatWith(flags...)
	}
	// Of a file that does not parse, only a trial shows what the choice loses.
	trial := r.answers.with(chosen)
	opts.Decide = func(finding doctor.Finding) (string, error) { return trial.decide(ctx, r.f, finding) }
	opts.Overruled = trial.overrules
	cures, err := w.FindCures(ctx, opts)
	if err != nil {
		return r.f.repeatWith(flags...)
	}
	losses := r.answers.discards.Unnamed(w.UnchosenLosses(cures))
	if len(losses) > 0 {
		flags = append(flags, loss.Choice("This repair", losses).Flags...)
	}
	return r.f.repeatWith(flags...)
}

// setResult is for a repair that ends, or may, before its transaction.
func (r *repair) setResult() error {
	return r.f.result(writeDocument{Written: r.wroteAhead()}, r.report)
}
