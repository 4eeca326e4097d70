package cli

import (
	"context"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/write/repair"
)

type repairDocument struct {
	Settled []settledDocument `json:"settled"`
	repair.Report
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
func (r *repairCommand) optionCommand(ctx context.Context, w *write, opts repair.Options, chosen string) string {
	flags := []string{"--choose", chosen}
	_, err := w.State(w.Sides[0])
	if err == nil || r.f.canAsk() {
		return r.f.repeatWith(flags...)
	}
	// Of a file that does not parse, only a trial shows what the choice loses.
	trial := r.answers.with(chosen)
	opts.Decide = func(finding doctor.Finding) (string, error) { return trial.decide(ctx, r.f, finding) }
	opts.Overruled = trial.overrules
	cures, err := repair.FindCures(ctx, w.Write, opts)
	if err != nil {
		return r.f.repeatWith(flags...)
	}
	losses := r.answers.discards.Unnamed(repair.UnchosenLosses(w.Write, cures))
	if len(losses) > 0 {
		flags = append(flags, hint.Words(loss.Answers(losses)...)...)
	}
	return r.f.repeatWith(flags...)
}

// setResult is for a repair that ends, or may, before its transaction.
func (r *repairCommand) setResult() error {
	return r.f.result(writeDocument{Written: r.wroteAhead()}, r.report)
}
