// Package rescue works out what an interrupted apply left, and the state that would record it. It writes nothing.
package rescue

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tfsurgeon/tfsurgeon/adopt"
	"github.com/tfsurgeon/tfsurgeon/internal/applylog"
	"github.com/tfsurgeon/tfsurgeon/internal/claim"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Request says what to rescue.
type Request struct {
	// Claim.State is the stored state with errored.tfstate taken in, and with the serial below
	// the one to write.
	Claim claim.Request
	// Log is the apply's, or nil.
	Log *applylog.Log
	// Since is when the apply began, or zero.
	Since time.Time
	// Untaint is asked about each tainted object that matches its configuration.
	Untaint func(context.Context, Tainted) (bool, error)
	// ForgetGone drops the entries whose objects are gone, even if nothing takes their place.
	ForgetGone bool
}

// Plan is a recovery. Only State, Adoption and Claims.Requests hold secrets that are marked as such.
type Plan struct {
	// State has the request's serial and every edit short of adoption.
	State *statefile.State
	// Adoption adds the matches to State. It is nil if there are none.
	Adoption   *adopt.Proposal
	Claims     *claim.Result
	Tainted    []Tainted
	Unfinished []Unfinished
	Gone       []Gone
	Creates    []Create
	Duplicates []Duplicate
	// Unplanned were made for an address that the plan lacks, as it does under other variables than the apply's.
	Unplanned []Stray

	adopted *statefile.State // Adoption's
}

// Prepare plans the state, and searches for the objects of its creates.
func Prepare(ctx context.Context, runner *tfrun.Runner, request Request) (*Plan, error) {
	p := &Plan{State: request.Claim.State}
	if err := p.judgeTainted(ctx, runner, request.Untaint); err != nil {
		return nil, err
	}
	plan, err := runner.Plan(ctx, claim.Input(p.State, nil))
	if err != nil {
		return nil, err
	}
	p.Gone = goneEntries(p.State, plan)
	// An interrupted replacement leaves the old entry, and its successor has to be looked for.
	search := request.Claim
	search.Interrupted = &claim.Interrupted{IDs: loggedIDs(request.Log), Since: request.Since}
	if search.State, err = forget(p.State, p.Gone); err != nil {
		return nil, err
	}
	if p.Claims, err = claim.Run(ctx, runner, search); err != nil {
		return nil, err
	}
	for i, gone := range p.Gone {
		p.Gone[i].Forgotten = request.ForgetGone || slices.ContainsFunc(p.Claims.Matches, func(m claim.Pair) bool { return m.Address == gone.planned })
	}
	if p.State, err = forget(p.State, slices.DeleteFunc(slices.Clone(p.Gone), func(g Gone) bool { return !g.Forgotten })); err != nil {
		return nil, err
	}
	if len(p.Claims.Requests) > 0 {
		if plan, err = p.adopt(ctx, runner, search.Adopt); err != nil {
			return nil, err
		}
	}
	p.Creates = remainingCreates(plan, p.Claims, request.Log)
	p.findStrays(search.State, search.Others, request.Log)
	p.Unfinished = unfinished(p.State, plan, request.Log, p.Tainted)
	return p, nil
}

// adopt returns the plan of the result, which the runner remembers.
func (p *Plan) adopt(ctx context.Context, runner *tfrun.Runner, opts adopt.Options) (_ *tfrun.Plan, err error) {
	opts.Requests = p.Claims.Requests
	if p.Adoption, err = adopt.Prepare(tfrun.NewContext(ctx, runner), p.State, opts); err != nil {
		return nil, err
	}
	for _, o := range p.Adoption.Objects {
		if o.Err != nil {
			return nil, fmt.Errorf("%s was matched, and then could not be adopted: %w", o.Address, o.Err)
		}
	}
	if p.adopted, err = statefile.Parse(p.Adoption.State); err != nil {
		return nil, err
	}
	return runner.Plan(ctx, claim.Input(p.adopted, p.Adoption.Files))
}

// Safe reports whether, once the plan is written, an apply would neither make an object twice, nor destroy
// one that is tainted or whose successor may be unfinished.
func (p *Plan) Safe() bool {
	return len(p.Unplanned) == 0 && !slices.ContainsFunc(p.Creates, func(c Create) bool { return c.MayExist }) &&
		!slices.ContainsFunc(p.Unfinished, func(u Unfinished) bool { return u.Replaces }) &&
		!slices.ContainsFunc(p.Tainted, func(t Tainted) bool { return !t.Untainted })
}

// NeedsPerson reports whether anything is left to decide.
func (p *Plan) NeedsPerson() bool { return !p.Safe() || len(p.Duplicates)+len(p.Unfinished) > 0 }

// WithSerial returns state under another serial.
func WithSerial(state *statefile.State, serial uint64) (*statefile.State, error) {
	if state.Serial() == serial {
		return state, nil
	}
	editor, err := state.Edit()
	if err != nil {
		return nil, err
	}
	editor.SetSerial(serial)
	return parse(editor)
}

// editEach applies change to each of refs. With none it returns state itself.
func editEach(state *statefile.State, refs []statefile.Ref, change func(*statefile.Editor, statefile.Ref) error) (*statefile.State, error) {
	if len(refs) == 0 {
		return state, nil
	}
	editor, err := state.Edit()
	if err != nil {
		return nil, err
	}
	for _, ref := range refs {
		if err := change(editor, ref); err != nil {
			return nil, err
		}
	}
	return parse(editor)
}

func parse(editor *statefile.Editor) (*statefile.State, error) {
	data, err := editor.Bytes()
	if err != nil {
		return nil, err
	}
	return statefile.Parse(data)
}
