package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/backend/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/verify"
)

func newVerifyCommand(f *factory) *cobra.Command {
	request := verify.Request{Policy: verify.Clean}
	cmd := &cobra.Command{
		Use:     "verify",
		GroupID: groupLook,
		Short:   "Plan the state in a scratch copy, and classify the changes",
		Long: `Plan the state, with refresh, in a scratch copy of the root module, and sort
the changes by kind. Nothing is locked or written, and no values are shown.

With --state FILE, that file is planned against the working directory's
configuration. The exit code is 0 with no changes, 2 with some, and 1 on an error.`,
		Example: `  tfsurgeon verify
  tfsurgeon verify --state edited.tfstate --var-file prod.tfvars
  tfsurgeon verify --json | jq -r '.changes[] | select(.kind == "destroy").address'`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return runVerify(cmd.Context(), f, request) },
	}
	cmd.Flags().StringArrayVar(&request.After.Targets, "target", nil, "plan only `ADDR` and what it depends on; repeatable")
	cmd.Flags().BoolVar(&request.AllowOutputChanges, "allow-output-changes", false, "exit 0 if only outputs change")
	_ = cmd.RegisterFlagCompletionFunc("target", f.completeAddresses)
	return cmd
}

func runVerify(ctx context.Context, f *factory, request verify.Request) error {
	target, err := f.target(ctx)
	if err != nil {
		return err
	}
	if request.After.State, err = plannableState(ctx, f, target); err != nil {
		return err
	}
	verdict, err := verify.Check(ctx, f.runner(target), request)
	if err != nil {
		return err
	}
	if f.flags.json {
		counts := map[tfrun.Kind]int{}
		for _, finding := range verdict.Findings {
			counts[finding.Kind]++
		}
		err = f.result(struct {
			*verify.Verdict
			Clean  bool               `json:"clean"`
			Counts map[tfrun.Kind]int `json:"counts"`
		}{verdict, len(verdict.Findings) == 0, counts})
	} else {
		err = render.Plan(f.out, f.style(), verdict)
	}
	if err == nil && verdict.Err() != nil {
		return errFindings
	}
	return err
}

// plannableState is nil for a root module that has no state yet.
func plannableState(ctx context.Context, f *factory, target locate.Target) ([]byte, error) {
	state, err := f.readState(ctx, target)
	switch {
	case errors.Is(err, backend.ErrNoState) && target.RootDir != "":
		f.warn("no state is stored at %s, so the plan starts from nothing", target.Store.Location())
		return nil, nil
	case err != nil:
		return nil, err
	}
	return state.Text(), nil
}
