package moves

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/movefinder"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Infer proposes the moves that pair the plan's destroys with its creates, and says why the rest did not match.
// If blocksFile is not "", it proposes moved blocks there instead. Of the request it needs only the user's choices.
func Infer(ctx context.Context, w *pipeline.Write, request movefinder.Request, blocksFile string) (*movefinder.Result, error) {
	result, err := find(ctx, w, request)
	if err != nil {
		return nil, err
	}
	side := w.Sides[0]
	if w.Policy != verify.Clean {
		side.Purpose.Expects = result.Expects
	}
	printInference(w, result)
	printShifts(w, result.Shifts)
	printRetypes(w, result.Retypes)
	if blocksFile == "" {
		return result, nil
	}
	state, err := w.State(side)
	if err != nil {
		return result, err
	}
	return result, emit(ctx, w, &op.Draft{Relocations: result.Relocations(state)}, blocksFile)
}

// reuseAnswers agree to each pair that was left for want of evidence.
func reuseAnswers(result *movefinder.Result) (answers []hint.Choice) {
	for _, left := range result.Unmatched {
		for _, reason := range left.Reasons {
			if reason.Cause.Harm() != "" {
				answers = append(answers, hint.Reuse.To(reason.From[0]))
			}
		}
	}
	return answers
}

// find plans each candidate as the transaction's own proposal, so that
// the last one stands, and its verification needs no further plan.
func find(ctx context.Context, w *pipeline.Write, request movefinder.Request) (_ *movefinder.Result, err error) {
	side := w.Sides[0]
	if side.Stored == nil {
		return nil, session.NoStateAt(side.Target)
	}
	if request.State, err = w.State(side); err != nil {
		return nil, err
	}
	runner := w.Session.Runner(side.Target)
	binary, err := runner.Binary(ctx)
	if err != nil {
		return nil, err
	}
	request.Secrets = w.Session.Secrets(side.Target)
	request.Ask = w.Ask
	request.Scrub = w.Session.Scrub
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
	if !ok || !slices.ContainsFunc(failure.Errors(), func(d tfplan.Diagnostic) bool { return errtext.ProviderBlockGone(d.Summary) }) {
		return err
	}
	return fmt.Errorf("the state cannot be planned, because it names a provider block that is gone. "+
		"Bind its objects to the block that took over, with `tfsurgeon replace-provider FROM TO --verify=off`, and infer again: %w", err)
}
