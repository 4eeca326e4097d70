package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/adopt"
	"github.com/tfsurgeon/tfsurgeon/internal/claim"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
)

func newPlannedSource(f *factory, cmd *cobra.Command) adoptSource {
	flags := cmd.Flags()
	flags.Bool("planned", false, "find the objects that a plan would create, and adopt those that exist")
	var opts adopt.Options
	return adoptSource{
		flag: "planned", options: []string{"also"},
		prepare: func(context.Context) error {
			if flags.Changed("provider") || cmd.Flag("mode").Value.String() == string(adopt.ModeSkeleton) {
				return usageErrorf("--planned imports into your own blocks, so it takes no --provider and no --mode skeleton")
			}
			// Each round adopts as the command's last step will.
			opts = adopt.Options{Mode: adopt.Mode(cmd.Flag("mode").Value.String()), ShowSensitive: f.ShowSensitive}
			var errs [3]error
			opts.MaxRounds, errs[0] = flags.GetInt("max-rounds")
			opts.AllowDuplicate, errs[1] = flags.GetBool("allow-duplicate")
			opts.AllowUnverified, errs[2] = flags.GetBool("allow-unverified")
			return errors.Join(errs[:]...)
		},
		requests: func(ctx context.Context, w *write, b *batch) ([]adopt.Request, error) {
			return w.claimPlanned(ctx, b, opts)
		},
	}
}

func (w *write) claimPlanned(ctx context.Context, b *batch, opts adopt.Options) (_ []adopt.Request, err error) {
	f, side := w.f, w.Sides[0]
	request := claim.Request{Adopt: opts}
	if request.State, err = w.State(side); err != nil {
		return nil, err
	}
	if request.Others, err = f.managedElsewhere(ctx, side.Target, b.also); err != nil {
		return nil, fmt.Errorf("%w\nWithout that state, an object that it manages could be claimed here, and a later destroy would delete it", err)
	}
	if !w.flags.yes && f.canAsk() {
		request.Ask = f.askForMatch
	}
	request.Progress = func(round, matches int) {
		f.progress.Stop()
		fmt.Fprintf(f.errOut, "%s %s found\n", f.errStyle().Bold(fmt.Sprintf("Matching, round %d:", round)), render.Count(matches, "object"))
	}
	result, err := claim.Run(ctx, f.Runner(side.Target), request)
	if err != nil {
		return nil, err
	}
	f.progress.Stop()
	report := f.plannedReport(result)
	report.print(w.Screen(), w.Style)
	b.details = report
	for _, r := range result.Remaining {
		switch {
		case r.Refusal != nil:
			b.refused = append(b.refused, *r.Refusal)
		case r.NeedsPerson():
			b.refused = append(b.refused, adopt.Object{Address: r.Address, Err: errors.New("a person has to say which object it is, if any")})
		}
	}
	return result.Requests, nil
}

// askForMatch takes anything but a candidate's number for "none of them".
func (f *factory) askForMatch(ctx context.Context, r claim.Remainder) (int, error) {
	f.progress.Stop()
	r = f.scrubRemainder(r)
	fmt.Fprintf(f.errOut, "\n%s: %s.\n", f.errStyle().Bold(render.Line(r.Address)), render.Line(r.Reason))
	printEvidence(f.errOut, r.Evidence)
	for i, c := range r.Candidates {
		fmt.Fprintf(f.errOut, "  %d) %s\n", i+1, describeCandidate(c))
	}
	printUnshown(f.errOut, r)
	answer, err := f.ask(ctx, "Which one is it? Destroying this address will delete that object. [number, or Enter for none]")
	if n, notNumber := strconv.Atoi(answer); err == nil && notNumber == nil && n >= 1 && n <= len(r.Candidates) {
		return n - 1, nil
	}
	return -1, err
}
