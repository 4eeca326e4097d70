package planmatch

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/cloudlist"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/importid"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Request says whose creates to find objects for.
type Request struct {
	State *statefile.State
	// Others holds what other states manage, which is never claimed. It must not be nil.
	Others *cloudlist.Managed
	// Adopt is what each round passes to engine.Prepare, with Requests filled in.
	Adopt engine.Options
	// Ask puts a tie or a weak match to a person, and returns the index of a candidate, or -1. It may be nil.
	Ask func(context.Context, Remainder) (int, error)
	// Progress, if not nil, is told of each round and the number of matches that it adds.
	Progress func(round, matches int)
	// Only, if not nil, is the one create to find an object for.
	Only *statefile.Addr
	// Interrupted, if not nil, says that an apply may have made some of the creates.
	Interrupted *Interrupted
}

type search struct {
	Request
	runner *tfrun.Runner
	binary tfrun.Binary
	config *tfconfig.Config

	// candidate and files are the state and configuration with the pairs so far adopted.
	candidate *statefile.State
	files     []engine.File
	own       *cloudlist.Managed
	creates   []*planned // of the candidate's plan
	byAddress map[string]*planned

	objects   []found
	prints    map[seen]int // positions in objects, from 1
	labels    map[*Object]string
	listed    map[Kind]bool // without a Scope, under every provider block
	providers map[string]bool
	gaps      map[Kind]string // why a listing is incomplete; no Provider stands for all
	failed    map[Kind]bool   // the gaps that are failures of a list
	probed    map[probeKey]importid.Result
	routed    map[Kind]bool // as listed, for the second listing
	// unplanned is the failure of the last plan, of which only a part was saved.
	unplanned error

	pairs   []*pair
	paired  map[string]*pair  // by address
	taken   map[string]string // addresses, by their objects' fingerprints
	asked   map[string]bool
	adopted int
	// disproved holds the addresses whose logged ID adopted nothing.
	disproved map[string]bool
}

// pair is a match that is being acted on.
type pair struct {
	Outcome
	// planned is its create, which later plans no longer have.
	planned *planned
	// refusal is set if it could not be adopted.
	refusal *engine.Object
}

func newSearch(runner *tfrun.Runner, request Request) *search {
	return &search{
		Request: request, runner: runner, candidate: request.State, own: &cloudlist.Managed{}, byAddress: map[string]*planned{},
		prints: map[seen]int{}, labels: map[*Object]string{}, listed: map[Kind]bool{}, providers: map[string]bool{}, gaps: map[Kind]string{},
		probed: map[probeKey]importid.Result{}, routed: map[Kind]bool{}, paired: map[string]*pair{}, taken: map[string]string{}, asked: map[string]bool{},
		disproved: map[string]bool{}, failed: map[Kind]bool{},
	}
}

// Run matches and adopts into a candidate, in turn, until nothing more matches. Each round makes the next
// generation's parents known. It writes nothing.
func Run(ctx context.Context, runner *tfrun.Runner, request Request) (_ *Result, err error) {
	s := newSearch(runner, request)
	if s.binary, err = runner.Binary(ctx); err != nil {
		return nil, err
	} else if s.binary.Legacy() {
		return nil, errors.New("matching planned objects needs Terraform 0.12 or later, whose plans hold values")
	}
	for rounds := 0; ; rounds++ {
		before, err := s.look(ctx)
		if err != nil {
			return nil, err
		}
		if err := s.choose(ctx); err != nil {
			return nil, err
		}
		if len(s.pairs) == before {
			return s.audit(s.result(rounds)), nil
		}
		if s.Progress != nil {
			s.Progress(rounds+1, len(s.pairs)-before)
		}
		if err := s.adopt(ctx); err != nil {
			return nil, err
		}
	}
}

// Input is state with files as they are planned.
func Input(state *statefile.State, files []engine.File) tfrun.Input {
	in := tfrun.Input{State: tfrun.StateToPlan(state), Files: map[string][]byte{}}
	for _, file := range files {
		in.Files[file.Path] = file.Content
	}
	return in
}

// look plans the candidate, finds objects for its creates, and returns the number of pairs that stand.
func (s *search) look(ctx context.Context) (int, error) {
	plan, err := s.plan(ctx)
	if err != nil {
		return 0, err
	}
	if s.config == nil { // After the plan, which says better what is wrong with it.
		dir, err := s.runner.ConfigDir(ctx)
		if err != nil {
			return 0, err
		}
		if s.config, err = tfconfig.Load(dir, s.binary.OpenTofu); err != nil {
			return 0, err
		}
	}
	if s.creates, err = s.readCreates(ctx, plan); err != nil {
		return 0, err
	}
	s.byAddress = map[string]*planned{}
	s.own = &cloudlist.Managed{}
	for _, p := range s.creates {
		s.byAddress[p.Address] = p
	}
	s.own.Add("", s.candidate)
	s.reconsider()
	s.dropHearsay()
	s.exclude()
	if err := s.list(ctx); err != nil {
		return 0, err
	}
	s.applyLoggedIDs()
	if err := s.probeAll(ctx); err != nil {
		return 0, err
	}
	return len(s.pairs), s.listByRoutes(ctx)
}

// plan makes do with the part of a plan that Terraform saves when it fails, since a for_each may be unknown only until its parent is adopted.
func (s *search) plan(ctx context.Context) (*tfplan.Plan, error) {
	in := Input(s.candidate, s.files)
	if s.Only != nil && s.Adopt.Targeted {
		in.Targets = []string{s.Only.String()}
	}
	plan, err := tfrun.Narrowed(ctx, in, s.runner.Plan)
	s.unplanned = err
	if failure, failed := errors.AsType[*tfrun.Error](err); !failed || failure.Command != "plan" || s.Interrupted != nil {
		return plan, err
	}
	if part, partErr := tfrun.Narrowed(ctx, in, s.runner.Unfinished); partErr == nil {
		return part, nil
	}
	return nil, err
}

// reconsider frees a refused pair once more is adopted and the plan says something new of its create.
func (s *search) reconsider() {
	adopted := len(s.requests())
	if adopted <= s.adopted {
		return
	}
	s.adopted = adopted
	s.pairs = slices.DeleteFunc(s.pairs, func(p *pair) bool {
		now := s.byAddress[p.Create.Address]
		if p.refusal == nil || now == nil || reflect.DeepEqual(now.Values, p.Create.Values) {
			return false
		}
		delete(s.paired, p.Create.Address)
		delete(s.taken, p.Objects[0].fingerprint())
		return true
	})
}

// requests are the pairs that have not been refused.
func (s *search) requests() (requests []engine.Request) {
	for _, p := range s.pairs {
		if p.refusal == nil {
			requests = append(requests, p.Objects[0].request(p.Create.Address))
		}
	}
	return requests
}

func (o *Object) request(address string) engine.Request {
	// An ID alone is looked for in the provider block's own region.
	if o.ID == "" || (o.Scope != "" && o.Identity != nil && o.importSuffix() == "") {
		return engine.Request{Address: address, Identity: o.Identity}
	}
	return engine.Request{Address: address, ID: o.ID + o.importSuffix()}
}

// adopt starts from the stored state each time, so that the candidate is always one write away from it.
func (s *search) adopt(ctx context.Context) error {
	opts := s.Adopt
	opts.Requests = s.requests()
	opts.ExactIDs = true
	opts.Targeted = opts.Targeted || s.unplanned != nil
	proposal, err := engine.Prepare(ctx, s.runner, s.State, opts)
	if err != nil {
		return err
	}
	for i, o := range proposal.Objects {
		if o.Err != nil {
			s.paired[opts.Requests[i].Address].refusal = &o
		}
	}
	s.candidate = s.State
	s.files = proposal.Files
	if proposal.State != nil {
		s.candidate, err = statefile.Parse(proposal.State)
	}
	return err
}
