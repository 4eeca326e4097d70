package workbench

import (
	"context"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/explain"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// Invocation leads the printed commands to the same state.
func (b *Bench) Invocation(target locate.Target, openTofu bool) explain.Invocation {
	terraform := []string{"terraform"}
	if openTofu {
		terraform = []string{"tofu"}
	}
	elsewhere := b.Dir != "" || (b.State != "" && target.RootDir != "")
	switch {
	case target.Unit != nil && elsewhere:
		terraform = []string{"terragrunt", "run", "--working-dir", target.RootDir, "--"}
	case target.Unit != nil:
		terraform = []string{"terragrunt", "run", "--"}
	case elsewhere:
		terraform = append(terraform, "-chdir="+b.Root(target).Dir)
	}
	if b.Workspace != "" {
		terraform = append([]string{"env", "TF_WORKSPACE=" + b.Workspace}, terraform...)
	}
	return explain.Invocation{
		Terraform: terraform, VarFiles: b.VarFiles, Flags: b.planningFlags(),
		HasVars: len(b.Vars) > 0, ForeignState: b.State != "" && target.RootDir == "",
	}
}

// Explain says why a plan of a side's proposal does what it does.
func (w *Write) Explain(ctx context.Context, side *txn.Side, plan *tfplan.Plan) (*explain.Report, error) {
	b, runner := w.Bench, w.Bench.Runner(side.Target)
	request := explain.Request{Plan: plan, State: side.Candidate, Secrets: b.Secrets(side.Target), Scrub: b.Scrub}
	if request.State == nil {
		request.State, _ = side.State() // It has been planned, so it parses.
	}
	request.Schema = func(source, resourceType string) *tfjson.Schema {
		schema, _ := runner.Schema(ctx, source, resourceType) // Without one, noise is told from the configuration alone.
		return schema
	}
	binary, err := runner.Binary(ctx)
	if err != nil {
		return nil, err
	}
	request.Invocation = b.Invocation(side.Target, binary.OpenTofu)
	return explain.Explain(ctx, request)
}
