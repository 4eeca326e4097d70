package rescue

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/planmatch"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Request says what to rescue.
type Request struct {
	// Claim.State is the stored state with errored.tfstate taken in, and with the serial below
	// the one to write.
	Claim planmatch.Request
	Evidence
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
	Adoption   *engine.Proposal
	Claims     *planmatch.Result
	Tainted    []Tainted
	Unfinished []Unfinished
	Gone       []Gone
	Creates    []Create
	Duplicates []Duplicate
	// Unplanned were made for an address that the plan lacks, as it does under other variables than the apply's.
	Unplanned []Stray
	// Doubts stand between the recovery and the word "safe". Checked are those that the user has looked into.
	Doubts, Checked []Doubt

	adopted *statefile.State // Adoption's
}

// Prepare plans the state, and searches for the objects of its creates.
func Prepare(ctx context.Context, runner *tfrun.Runner, request Request) (*Plan, error) {
	p := &Plan{State: request.Claim.State}
	if err := p.judgeTainted(ctx, runner, request.Untaint); err != nil {
		return nil, err
	}
	plan, err := runner.Plan(ctx, planmatch.Input(p.State, nil))
	if err != nil {
		return nil, err
	}
	p.Gone = goneEntries(p.State, plan)
	dir, err := runner.ConfigDir(ctx)
	if err != nil {
		return nil, err
	}
	config, err := tfconfig.Load(dir, runner.IsOpenTofu(ctx))
	if err != nil {
		return nil, err
	}
	q := &inquiry{Evidence: request.Evidence, recovery: p, inputs: newKnownInputs(runner.Root(), p.State, plan)}
	graph, err := config.Graph()
	if err != nil {
		return nil, err
	}
	q.blocks = graph.Resources
	// An interrupted replacement leaves the old entry, and its successor has to be looked for.
	search := request.Claim
	search.Interrupted = &planmatch.Interrupted{IDs: loggedIDs(request.Log), Since: request.Since, UnknownInputs: q.unknownInputsOf}
	if search.State, err = forget(p.State, p.Gone); err != nil {
		return nil, err
	}
	if p.Claims, err = planmatch.Run(ctx, runner, search); err != nil {
		return nil, err
	}
	for i, gone := range p.Gone {
		p.Gone[i].Forgotten = request.ForgetGone || slices.ContainsFunc(p.Claims.Matches, func(m planmatch.Pair) bool { return m.Address == gone.planned })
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
	q.state = cmp.Or(p.adopted, p.State)
	q.plan = plan
	p.Unfinished = q.unfinished()
	p.Doubts, p.Checked = q.judge()
	return p, nil
}

// adopt returns the plan of the result, which the runner remembers.
func (p *Plan) adopt(ctx context.Context, runner *tfrun.Runner, opts engine.Options) (_ *tfplan.Plan, err error) {
	opts.Requests = p.Claims.Requests
	if p.Adoption, err = engine.Prepare(ctx, runner, p.State, opts); err != nil {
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
	return runner.Plan(ctx, planmatch.Input(p.adopted, p.Adoption.Files))
}

// Safe reports whether, once the plan is written, nothing speaks against applying again.
func (p *Plan) Safe() bool { return len(p.Doubts) == 0 }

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
