package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/explain"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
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
plan changes any of that, or is stale.`,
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
	target, err := f.Target(ctx)
	if err != nil {
		return err
	}
	request := explain.Request{Address: address, Secrets: f.Secrets(target), Scrub: f.Scrub}
	if request.State, err = f.ReadState(ctx, target); err != nil {
		if !errors.Is(err, backend.ErrNoState) || target.RootDir == "" {
			return err
		}
		f.Warnf("no state is stored at %s", target.Store.Location())
	}
	failure := planToExplain(ctx, f, target, planFile, &request)
	if request.Plan == nil {
		return failure
	}
	var stale string
	if planFile != "" {
		if stale, err = explain.Stale(request.Plan, request.State); err != nil {
			return err
		}
	}
	if stale != "" {
		f.Warnf("the plan is stale: %s. What follows was true when it was made; without --plan, explain plans afresh.", stale)
	}
	request.Current = stale == "" && failure == nil
	report, err := explain.Explain(ctx, request)
	if err = cmp.Or(err, ctx.Err()); err != nil || failure != nil && !report.HasChanges() {
		return cmp.Or(failure, err)
	}
	if f.flags.json {
		err = f.result(struct {
			*explain.Report
			Stale       bool   `json:"stale"`
			StaleReason string `json:"stale_reason,omitempty"`
		}{report, stale != "", stale})
	} else {
		err = report.Write(f.out, f.style())
	}
	if err == nil && failure != nil {
		return fmt.Errorf("%w\nWhat was explained is as far as the plan got", failure)
	}
	if err == nil && (report.HasChanges() || stale != "") {
		return errFindings
	}
	return err
}

// planToExplain fills in the plan, and what depends on where it came from. JSON needs no binary.
// A plan that fails midway, as on prevent_destroy, is filled in too, and its error returned.
func planToExplain(ctx context.Context, f *factory, target locate.Target, file string, request *explain.Request) (err error) {
	var data []byte
	if file != "" {
		file = f.InputPath(file)
		if data, err = textenc.MaxState.ReadFile(file); err != nil {
			return fmt.Errorf("the plan cannot be read: %w", err)
		}
	}
	runner, root := f.Runner(target), f.Root(target)
	isJSON := file != "" && !tfrun.IsSavedPlan(data)
	switch {
	case isJSON:
		if data, err = textenc.MaxState.Text(data); err == nil {
			request.Plan, err = tfplan.Parse(data)
		}
	case file != "":
		request.Plan, err = runner.ShowSaved(ctx, data)
	default:
		request.Plan, err = planAsFarAsPossible(ctx, runner, request.State)
	}
	if request.Plan == nil {
		if file != "" {
			err = fmt.Errorf("%s: %w\n--plan takes what 'terraform plan -out FILE' saved, with the same Terraform and providers, or what 'terraform show -json FILE' prints", file, err)
		}
		return err
	}
	if request.Plan.Errored {
		err = errors.New("that plan failed before it was finished, and cannot be applied. It does not record why; without --plan, explain plans afresh and shows the error")
	}
	// Without a schema, noise is told from the configuration alone.
	request.Schema = func(source, resourceType string) (schema *tfjson.Schema) {
		if isJSON {
			schema, _ = tfrun.CachedSchema(root, source, resourceType)
		} else {
			schema, _ = runner.Schema(ctx, source, resourceType)
		}
		return schema
	}
	openTofu := tfrun.BelongsToOpenTofu(root.Dir)
	if !isJSON {
		binary, _ := runner.Binary(ctx) // it has just run
		openTofu = binary.OpenTofu
	}
	request.Invocation = explain.NewInvocation(f.Session, target, openTofu)
	return err
}

func planAsFarAsPossible(ctx context.Context, runner *tfrun.Runner, state *statefile.State) (*tfplan.Plan, error) {
	var in tfrun.Input
	if state != nil {
		in.State = state.Text()
	}
	plan, err := runner.Plan(ctx, in)
	if _, failed := errors.AsType[*tfrun.Error](err); failed && ctx.Err() == nil {
		plan, _ = runner.Unfinished(ctx, in) // the first error is the one to tell
	}
	return plan, err
}
