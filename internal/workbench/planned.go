package workbench

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/adopt"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/planmatch"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
)

// ClaimPlanned finds the objects of the first side's planned creates. It fills in the request's State and Others.
func (w *Write) ClaimPlanned(ctx context.Context, request planmatch.Request, choices OtherStates) (_ *planmatch.Result, err error) {
	side := w.Sides[0]
	request.State, err = w.State(side)
	if err != nil {
		return nil, err
	}
	others, err := w.Bench.ReadOthers(ctx, side.Target, choices)
	if err != nil {
		return nil, err
	}
	request.Others = others.Managed
	result, err := planmatch.Run(ctx, w.Bench.Runner(side.Target), request)
	if err != nil {
		return nil, err
	}
	if len(result.Matches) > 0 {
		others.Print(w.Screen())
	}
	return result, others.Permit(ctx, result.InferredTypes())
}

// ReportClaims prints what was matched and what was not, and returns the Batch of the result's Requests.
func (w *Write) ReportClaims(result *planmatch.Result) Batch {
	report := w.Bench.PlannedReport(result)
	report.print(w.Screen(), w.Style)
	batch := Batch{Details: report}
	for _, r := range result.Remaining {
		switch {
		case r.Refusal != nil:
			batch.Refused = append(batch.Refused, *r.Refusal)
		case r.NeedsPerson():
			batch.Refused = append(batch.Refused, adopt.Object{Address: r.Address, Err: errors.New("a person has to say which object it is, if any")})
		case r.ListFailed:
			batch.Refused = append(batch.Refused, adopt.Object{Address: r.Address, Err: errors.New("it may exist, and the list of its type failed")})
		}
	}
	return batch
}

// DescribeMatching says on one line what a round of claiming has added.
func DescribeMatching(style termtext.Style, round, matches int) string {
	return fmt.Sprintf("%s %s found", style.Bold(fmt.Sprintf("Matching, round %d:", round)), termtext.Count(matches, "object"))
}
