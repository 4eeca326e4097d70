package planmatch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/otherstates"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/propose"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
)

// RunFor finds the objects of the first side's planned creates. It fills in the request's State and Others.
func RunFor(ctx context.Context, w *pipeline.Write, request Request, choices otherstates.Choices) (_ *Result, err error) {
	side := w.Sides[0]
	request.State, err = w.State(side)
	if err != nil {
		return nil, err
	}
	others, err := otherstates.Read(ctx, w.Session, side.Target, choices)
	if err != nil {
		return nil, err
	}
	request.Others = others.Managed
	// The search writes nothing, and the adoption that follows asks.
	request.Adopt.AllowUnread = []string{"*"}
	request.Adopt.AllowUpdate = append(slices.Clip(request.Adopt.AllowUpdate), "*")
	request.Adopt.Targeted = w.Policy == verify.Off
	result, err := Run(ctx, w.Session.Runner(side.Target), request)
	if err != nil {
		return nil, err
	}
	if result.Unplanned != nil && !request.Adopt.Targeted {
		return nil, engine.WithWayRound(result.Unplanned)
	}
	if len(result.Matches) > 0 {
		others.Print(w.Screen())
	}
	return result, others.Permit(ctx, result.InferredTypes())
}

// ToBatch prints what was matched and what was not, and returns the Batch of the result's Requests.
func ToBatch(w *pipeline.Write, result *Result) propose.Batch {
	report := NewReport(w.Session, result)
	report.print(w.Screen(), w.Style)
	batch := propose.Batch{Details: report}
	for _, r := range result.Remaining {
		switch {
		case r.Refusal != nil:
			batch.Refused = append(batch.Refused, *r.Refusal)
		case r.NeedsPerson():
			batch.Refused = append(batch.Refused, engine.Object{Address: r.Address, Err: errors.New("a person has to say which object it is, if any")})
		case r.ListFailed:
			batch.Refused = append(batch.Refused, engine.Object{Address: r.Address, Err: errors.New("it may exist, and the list of its type failed")})
		}
	}
	return batch
}

// DescribeMatching says on one line what a round of claiming has added.
func DescribeMatching(style termtext.Style, round, matches int) string {
	return fmt.Sprintf("%s %s found", style.Bold(fmt.Sprintf("Matching, round %d:", round)), termtext.Count(matches, "object"))
}
