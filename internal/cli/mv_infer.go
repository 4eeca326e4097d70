package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/movefinder"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func (opts moveOptions) runInfer(cmd *cobra.Command, f *factory, flags *writeFlags, args []string) error {
	if len(args) > 0 || opts.from != "" || opts.keyFrom != "" {
		return usageErrorf("--infer finds the addresses itself, so it takes no SRC, DST, --from or --key-from")
	}
	request := movefinder.Request{ByName: opts.byName, Ask: f.asker(flags), Scrub: f.Scrub}
	for _, text := range opts.reuse {
		addr, err := statefile.ParseAddr(text)
		if err != nil {
			return usageErrorf("--reuse: %v", err)
		}
		request.Reuse = append(request.Reuse, addr)
	}
	for _, text := range opts.ignores {
		ignore, err := movefinder.ParseIgnore(text)
		if err != nil {
			return usageErrorf("--ignore: %v", err)
		}
		request.Ignores = append(request.Ignores, ignore)
	}
	var result *movefinder.Result
	err := f.write(cmd, flags, func(ctx context.Context, w *write) (err error) {
		if result, err = w.inferMoves(ctx, request); err != nil {
			return err
		}
		if w.document = result; flags.policy != verify.Clean {
			w.Sides[0].Purpose.Expects = result.Expects
		}
		printInference(w.Screen(), w.Style, result)
		if reuse := reuseFlags(result); len(reuse) > 0 {
			fmt.Fprintf(w.Screen(), "If a secret is new, apply, and Terraform generates it. If it was renamed, run:\n  %s\n", f.repeatWith(reuse...))
		}
		if !opts.emit.emit {
			return nil
		}
		state, err := w.State(w.Sides[0])
		if err != nil {
			return err
		}
		draft := &op.Draft{Relocations: result.Relocations(state)}
		blocks, err := draft.MovedBlocks()
		if err != nil {
			return err
		}
		return w.Emit(ctx, w.Sides[0], opts.emit.out, draft, blocks)
	})
	if err == nil && len(result.Unmatched) > 0 {
		return errFindings
	}
	return err
}

// reuseFlags agree to each pair of secrets that was left for want of evidence.
func reuseFlags(result *movefinder.Result) (flags []string) {
	for _, left := range result.Unmatched {
		for _, reason := range left.Reasons {
			if reason.Cause == movefinder.Secret {
				flags = append(flags, "--reuse", reason.From[0])
			}
		}
	}
	return flags
}

// inferMoves plans each candidate as the transaction's own proposal, so that
// the last one stands, and its verification needs no further plan.
func (w *write) inferMoves(ctx context.Context, request movefinder.Request) (_ *movefinder.Result, err error) {
	side := w.Sides[0]
	if side.Stored == nil {
		return nil, session.NoStateAt(side.Target)
	}
	if request.State, err = w.State(side); err != nil {
		return nil, err
	}
	runner := w.f.Runner(side.Target)
	binary, err := runner.Binary(ctx)
	if err != nil {
		return nil, err
	}
	request.Secrets = w.f.Secrets(side.Target)
	dir, err := runner.ConfigDir(ctx)
	if err != nil {
		return nil, err
	}
	request.Config, _ = tfconfig.Load(dir, binary.OpenTofu) // The plan says better what is wrong with it.
	request.Plan = func(ctx context.Context, moves []statefile.Move) (*tfplan.Plan, error) {
		if err := w.Edit(side, func(editor *statefile.Editor) error { return editor.Move(moves...) }); err != nil {
			return nil, err
		}
		state := request.State
		if side.Candidate != nil {
			state = side.Candidate
		}
		plan, err := runner.Plan(ctx, tfrun.Input{State: state.Text()})
		return plan, adviseOnLostProvider(err)
	}
	return movefinder.Run(ctx, request)
}

// adviseOnLostProvider picks no stand-in: another configuration can be another account, with other objects under the same IDs.
func adviseOnLostProvider(err error) error {
	failure, ok := errors.AsType[*tfrun.Error](err)
	if !ok || !slices.ContainsFunc(failure.Errors(), func(d tfplan.Diagnostic) bool { return d.Summary == "Provider configuration not present" }) {
		return err
	}
	return fmt.Errorf("the state cannot be planned, because it names a provider block that is gone. "+
		"Bind its objects to the block that took over, with `tfsurgeon replace-provider FROM TO --verify=off`, and infer again: %w", err)
}
