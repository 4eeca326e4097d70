package workbench

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/adopt"
	"github.com/tfsurgeon/tfsurgeon/internal/backend/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/claim"
	"github.com/tfsurgeon/tfsurgeon/internal/discover"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
)

// ClaimPlanned finds the objects of the first side's planned creates. It fills in the request's State and Others.
func (w *Write) ClaimPlanned(ctx context.Context, request claim.Request, also []string) (_ *claim.Result, err error) {
	side := w.Sides[0]
	if request.State, err = w.State(side); err != nil {
		return nil, err
	}
	if request.Others, err = w.Bench.Unclaimable(ctx, side.Target, also); err != nil {
		return nil, err
	}
	return claim.Run(ctx, w.Bench.Runner(side.Target), request)
}

// Unclaimable reads what own's sibling workspaces and the states in also manage.
func (b *Bench) Unclaimable(ctx context.Context, own locate.Target, also []string) (*discover.Managed, error) {
	others, err := b.managedElsewhere(ctx, own, also)
	if err != nil {
		return nil, fmt.Errorf("%w\nWithout that state, an object that it manages could be claimed here, and a later destroy would delete it", err)
	}
	return others, nil
}

// ReportClaims prints what was matched and what was not, and returns the Batch of the result's Requests.
func (w *Write) ReportClaims(result *claim.Result) Batch {
	report := w.Bench.PlannedReport(result)
	report.print(w.Screen(), w.Style)
	batch := Batch{Details: report}
	for _, r := range result.Remaining {
		switch {
		case r.Refusal != nil:
			batch.Refused = append(batch.Refused, *r.Refusal)
		case r.NeedsPerson():
			batch.Refused = append(batch.Refused, adopt.Object{Address: r.Address, Err: errors.New("a person has to say which object it is, if any")})
		}
	}
	return batch
}

// DescribeMatching says on one line what a round of claiming has added.
func DescribeMatching(style render.Style, round, matches int) string {
	return fmt.Sprintf("%s %s found", style.Bold(fmt.Sprintf("Matching, round %d:", round)), render.Count(matches, "object"))
}
