package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/explain"
)

func newExplainCommand(f *factory) *cobra.Command {
	var planFile string
	cmd := &cobra.Command{
		Use:     "explain [ADDR]",
		GroupID: groupLook,
		Short:   "Say why the plan does, or does not, touch something",
		Long: `Set configuration, state and the real object side by side, and name the cause
of each change, with the command that would cure it. Nothing is locked or written.

ADDR is an instance, a resource, a module, a pattern as in 'list', or output.NAME.
Without it, all that changes or has drifted is explained. It exits 2 if the
plan changes any of that, or is stale.

If the plan fails because a cluster, server or account cannot be reached, it
names the objects that are there, says how to go on, and exits 1.`,
		Example: `  tfsurgeon explain
  tfsurgeon explain 'aws_instance.web["a"]'
  tfsurgeon explain --plan tfplan --json`,
		Args:              arguments(0, 1),
		ValidArgsFunction: f.completeAddresses,
		RunE: func(cmd *cobra.Command, args []string) error {
			return runExplain(cmd.Context(), f, cmp.Or(args...), planFile)
		},
	}
	cmd.Flags().StringVar(&planFile, "plan", "", "explain the saved plan in `FILE`, or its JSON, instead of planning")
	return cmd
}

func runExplain(ctx context.Context, f *factory, address, planFile string) error {
	outcome, failure := explain.Run(ctx, f.Session, address, planFile)
	if outcome == nil {
		return failure
	}
	err := f.result(outcome)
	if !f.flags.json {
		err = outcome.Write(f.out, f.style())
	}
	if err := cmp.Or(err, failure); err != nil {
		return err
	}
	if outcome.HasChanges() || outcome.Stale {
		return errFindings
	}
	return nil
}
