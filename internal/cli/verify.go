package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/watch"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/planreport"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
)

func newVerifyCommand(f *factory) *cobra.Command {
	d := &driftCheck{f: f}
	cmd := &cobra.Command{
		Use:     "verify [DIR...]",
		GroupID: groupLook,
		Short:   "Plan the state in a scratch copy, and classify the changes",
		Long: `Plan the state, with refresh, in a scratch copy of the root module, and sort
the changes by kind. Nothing is locked or written, and no values are shown.

With --state FILE, that file is planned against the working directory's
configuration. It exits 2 if the plan has changes.

With --states, it plans every workspace of each root module and unit of a set,
and exits 1 if any could not be planned.

With --watch, each directory is checked until Ctrl-C, and reported only when its
drift changes. --json then prints one line for each report.`,
		Example: `  tfsurgeon verify
  tfsurgeon verify --state edited.tfstate --var-file prod.tfvars
  tfsurgeon verify --states 'live/**' --shard 1/4 --jsonl
  tfsurgeon verify --watch 15m envs/* --exec 'mail -s drift ops'
  tfsurgeon verify --json | jq -r '.changes[] | select(.kind == "destroy").address'`,
		Args: arguments(0, -1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if flags := cmd.Flags(); len(args) > 0 || f.NamesSet() || flags.Changed("watch") || flags.Changed("exec") || flags.Changed("timeout") {
				return d.run(cmd.Context(), flags, args)
			}
			err := runVerify(cmd.Context(), f, d.scope)
			if exitCode(err) == exitRetry {
				return codedError{err, exitError} // schedulers rely on 0, 1 or 2
			}
			return err
		},
	}
	cmd.Flags().DurationVar(&d.interval, "watch", 0, "check again every `INTERVAL`, such as 15m, and report when the drift changes")
	cmd.Flags().StringVar(&d.exec, "exec", "", "run `COMMAND`, without a shell, with each report on its standard input")
	cmd.Flags().DurationVar(&d.timeout, "timeout", time.Hour, "with directories, --states, --watch or --exec, give up one check after `DURATION`")
	cmd.Flags().StringArrayVar(&d.scope.Targets, "target", nil, "plan only `ADDR` and what it depends on; repeatable")
	cmd.Flags().BoolVar(&d.scope.AllowOutputChanges, "allow-output-changes", false, "exit 0 if only outputs change")
	addSetFlags(cmd, f)
	addRowFlags(cmd, f)
	cmd.Flags().IntVar(&d.parallel, "parallel", 4, "with --states, make `N` plans at once")
	cmdline.Needs(cmd.Flags(), "states", "parallel")
	cmdline.Exclusive(cmd.Flags(), "parallel", "watch")
	_ = cmd.RegisterFlagCompletionFunc("target", f.completeAddresses)
	return cmd
}

func runVerify(ctx context.Context, f *factory, scope verify.Scope) error {
	target, err := f.Target(ctx)
	if err != nil {
		return err
	}
	// The working directory's own state is planned under its workspace's name, however it is named.
	owned := f.WithOwner(ctx, target)
	if here, err := tffile.WorkingDir(f.Dir); err == nil && owned.RootDir == here {
		target = owned
	}
	state, err := plannableState(ctx, f, target)
	if err != nil {
		return err
	}
	verdict, err := verify.Inspect(ctx, f.Runner(target), state, scope)
	if err != nil {
		return err
	}
	if f.flags.json {
		counts := map[tfplan.Kind]int{}
		for _, finding := range verdict.Findings {
			counts[finding.Kind]++
		}
		err = f.result(struct {
			Location string `json:"location"`
			*verify.Verdict
			Clean  bool                `json:"clean"`
			Counts map[tfplan.Kind]int `json:"counts"`
		}{target.Store.Location(), verdict, len(verdict.Findings)+len(verdict.Doubts) == 0, counts})
	} else {
		err = planreport.Plan(f.out, f.style(), verdict)
	}
	if err == nil && verdict.Err() != nil {
		if why := watch.Writer(ctx, target.Store); why != "" && len(verdict.Findings) > 0 {
			f.Warnf("%s, so these changes may be those of an apply in progress", why)
		}
		return errFindings
	}
	return err
}

// plannableState is nil for a root module that has no state yet.
func plannableState(ctx context.Context, f *factory, target locate.Target) ([]byte, error) {
	state, err := f.ReadState(ctx, target)
	switch {
	case errors.Is(err, backend.ErrNoState) && target.RootDir != "":
		f.Warnf("no state is stored at %s, so the plan starts from nothing", target.Store.Location())
		return nil, nil
	case err != nil:
		return nil, err
	}
	return state.Text(), nil
}
