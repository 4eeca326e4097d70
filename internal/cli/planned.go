package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/planmatch"
	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
)

func newPlannedSource(f *factory, cmd *cobra.Command) adoptSource {
	flags := cmd.Flags()
	flags.Bool("planned", false, "find the objects that a plan would create, and adopt those that exist")
	var opts engine.Options
	return adoptSource{
		flag: "planned", options: []string{"also", "allow-unread-state"},
		prepare: func(context.Context) error {
			if flags.Changed("provider") || cmd.Flag("mode").Value.String() == string(engine.ModeSkeleton) {
				return cmdline.Errorf("--planned imports into your own blocks, so it takes no --provider and no --mode skeleton")
			}
			// Each round adopts as the command's last step will.
			opts = engine.Options{Mode: cmd.Flag("mode").Value.String(), ShowSensitive: f.ShowSensitive}
			opts.AllowUnread = []string{"*"} // The search writes nothing, and the last step asks.
			var errs [3]error
			opts.MaxRounds, errs[0] = flags.GetInt("max-rounds")
			opts.AllowDuplicate, errs[1] = flags.GetBool("allow-duplicate")
			opts.AllowUnverified, errs[2] = flags.GetBool("allow-unverified")
			return errors.Join(errs[:]...)
		},
		requests: func(ctx context.Context, w *write, b *batch) ([]engine.Request, error) {
			request := planmatch.Request{Adopt: opts, Progress: f.showMatching}
			if !w.flags.yes && f.canAsk() {
				request.Ask = f.askForMatch
			}
			b.others.Ask = w.Ask
			result, err := planmatch.RunFor(ctx, w.Write, request, b.others)
			if err != nil {
				return nil, err
			}
			f.progress.Stop()
			b.Batch = planmatch.ToBatch(w.Write, result)
			return result.Requests, nil
		},
	}
}

func (f *factory) showMatching(round, matches int) {
	f.progress.Stop()
	fmt.Fprintln(f.errOut, planmatch.DescribeMatching(f.errStyle(), round, matches))
}

// askForMatch takes anything but a candidate's number for "none of them".
func (f *factory) askForMatch(ctx context.Context, r planmatch.Remainder) (int, error) {
	f.progress.Stop()
	r = planmatch.ScrubRemainder(f.Session, r)
	fmt.Fprintf(f.errOut, "\n%s: %s.\n", f.errStyle().Bold(termtext.Line(r.Address)), termtext.Line(r.Reason))
	planmatch.PrintEvidence(f.errOut, r.Evidence)
	for i, c := range r.Candidates {
		fmt.Fprintf(f.errOut, "  %d) %s\n", i+1, planmatch.DescribeCandidate(c))
	}
	planmatch.PrintUnshown(f.errOut, r)
	answer, err := f.ask(ctx, "Which one is it? Destroying this address will delete that object. [number, or Enter for none]")
	if n, notNumber := strconv.Atoi(answer); err == nil && notNumber == nil && n >= 1 && n <= len(r.Candidates) {
		return n - 1, nil
	}
	return -1, err
}
