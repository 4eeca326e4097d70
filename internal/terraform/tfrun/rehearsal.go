package tfrun

import (
	"context"
	"errors"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/repository"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

// planRehearsed plans a unit in a copy of its repository that has in.Repository. The caller holds r.mu.
func (r *Runner) planRehearsed(ctx context.Context, in Input) (_ *tfplan.Plan, err error) {
	binary, err := r.identify(ctx)
	if err != nil {
		return nil, err
	}
	copied, err := terragrunt.Rehearse(ctx, repository.Top(r.root.Dir), in.Repository)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, copied.Close()) }()

	in.Repository = nil
	in.Files = nil
	in.Others = slices.Clone(in.Others)
	offered := terragrunt.Outputs{}
	for i, other := range in.Others {
		in.Others[i].Dir = copied.At(other.Dir)
		offered[in.Others[i].Dir] = printedOutputs(other.State)
	}
	root := r.root
	root.Dir = copied.At(root.Dir)
	root.Binary = binary.Path
	root.providersFrom = dataDir(r.root.InitialisedDir())
	root.Unit, err = copied.Load(ctx, r.root.Dir, binary.Path, offered)
	if err != nil {
		return nil, rejectedByTerragrunt(ctx, err)
	}
	runner := New(root)
	defer func() { err = errors.Join(err, runner.Close()) }()
	plan, err := runner.Plan(ctx, in)
	r.plans.Add(int64(runner.Plans()))
	return plan, err
}

// rejectedByTerragrunt makes an error count as a failed plan, so that a plan of the state before tells whether the candidate is at fault.
func rejectedByTerragrunt(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil || errors.Is(err, terragrunt.ErrNotOffered) {
		return err
	}
	return &Error{Tool: "Terragrunt", Command: "plan", Diagnostics: []tfplan.Diagnostic{{Severity: tfplan.SeverityError, Summary: err.Error()}}}
}
