package cli

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/planmatch"
	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/errkind"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func newPlannedSource(f *factory, cmd *cobra.Command) adoptSource {
	flags := cmd.Flags()
	flags.Bool("planned", false, "find the objects that a plan would create, and adopt those that exist")
	return adoptSource{
		flag: "planned", options: []string{"also", "states", "allow-unread-state"},
		prepare: func(context.Context) error { return checkOwnBlocks(cmd, "--planned") },
		requests: func(ctx context.Context, w *write, b *batch) ([]engine.Request, error) {
			result, err := f.matchPlanned(ctx, w, b, nil)
			if err != nil {
				return nil, err
			}
			return result.Requests, nil
		},
	}
}

// newBlockSource is the source of `adopt ADDR` with no ID.
func newBlockSource(f *factory, cmd *cobra.Command, address string) *adoptSource {
	var addr statefile.Addr
	return &adoptSource{
		prepare: func(context.Context) (err error) {
			if addr, err = statefile.ParseAddr(address); err != nil {
				return err
			}
			return checkOwnBlocks(cmd, "adopt with no ID")
		},
		requests: func(ctx context.Context, w *write, b *batch) ([]engine.Request, error) {
			result, err := f.matchPlanned(ctx, w, b, &addr)
			if err != nil {
				return nil, err
			}
			if len(result.Requests)+len(b.Refused) == 0 {
				return nil, result.WhyNone(addr)
			}
			return result.Requests, nil
		},
	}
}

func checkOwnBlocks(cmd *cobra.Command, form string) error {
	if cmd.Flags().Changed("provider") || cmd.Flag("mode").Value.String() == engine.ModeSkeleton {
		return cmdline.Errorf("%s imports into your own blocks, so it takes no --provider and no --mode skeleton", form)
	}
	return nil
}

// matchPlanned finds the objects of the plan's creates, or of only one.
func (f *factory) matchPlanned(ctx context.Context, w *write, b *batch, only *statefile.Addr) (*planmatch.Result, error) {
	request := planmatch.Request{Adopt: b.options, Only: only, Progress: f.showMatching}
	request.Adopt.Emit = false // Each round needs the last one's objects in its state.
	if !w.flags.yes && f.canAsk() {
		request.Ask = f.askForMatch
	}
	b.others.Ask = w.Ask
	result, err := planmatch.RunFor(ctx, w.Write, request, b.others)
	if err != nil {
		return nil, err
	}
	f.progress.Stop()
	b.options.ExactIDs = true
	b.Batch = planmatch.ToBatch(w.Write, result)
	if result.Unplanned != nil {
		b.incomplete = errkind.Undone.Mark(fmt.Errorf("a part of the configuration cannot be planned, so its objects were not looked for: %w", result.Unplanned))
	}
	return result, nil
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
