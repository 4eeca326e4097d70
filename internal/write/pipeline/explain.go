package pipeline

import (
	"context"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/explain"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// Explain says why a plan of a side's proposal does what it does.
func (w *Write) Explain(ctx context.Context, side *txn.Side, plan *tfplan.Plan) (*explain.Report, error) {
	request := explain.RequestFor(ctx, w.Session, side.Target, plan)
	request.State = side.Candidate
	if request.State == nil {
		request.State, _ = side.State() // It has been planned, so it parses.
	}
	return explain.Explain(ctx, request)
}
