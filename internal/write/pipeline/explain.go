package pipeline

import (
	"context"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/explain"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// Explain says why a plan of a side's proposal does what it does.
func (w *Write) Explain(ctx context.Context, side *txn.Side, plan *tfplan.Plan) (*explain.Report, error) {
	sess, runner := w.Session, w.Session.Runner(side.Target)
	request := explain.Request{Plan: plan, State: side.Candidate, Secrets: sess.Secrets(side.Target), Scrub: sess.Scrub}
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
	request.Invocation = explain.NewInvocation(sess, side.Target, binary.OpenTofu)
	return explain.Explain(ctx, request)
}
