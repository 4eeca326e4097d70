package tfrun

import (
	"context"
	"crypto/sha256"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/proxy"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/remotestate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/runvar"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Root says which root module to run, and how.
type Root struct {
	Dir       string
	Workspace string   // "" is TF_WORKSPACE, then the directory's own
	Binary    string   // "" is TFSURGEON_TERRAFORM, then the tool that initialised Dir, then PATH
	Vars      []string // NAME=VALUE; these win over VarFiles
	VarFiles  []string // relative to Dir, as with terraform -chdir
	Home      string   // tfsurgeon's private folder; "" keeps schemas only until Close
	// StandIn, unless nil, is where a Remote reaches the backend. A Runner ignores it.
	StandIn *StandIn
	// Unit is the Terragrunt unit in Dir, if the caller has asked for it already.
	Unit *terragrunt.Unit
	// InUnit puts a unit's new files beside its terragrunt.hcl, and not into its source.
	InUnit bool
	// SplitFrom is the root module whose blocks Dir is about to get, or "". Dir then need not exist. The variables
	// are that one's, and so are the providers and the choice of tool until Dir has its own.
	SplitFrom string
	// Remote, unless nil, gives the variables of the remote workspace that runs this root module.
	Remote runvar.Source
	// Progress is called from one goroutine at a time, and must not call the Runner.
	Progress func(Event)

	// providersFrom, unless it is "", is the data directory of another folder, whose providers this one borrows.
	providersFrom string
	// onlyKeys is set for a Cipher, which makes no plan.
	onlyKeys bool
}

// Phase is what a run is busy with.
type Phase string

// The phases. Every run ends with PhaseDone, even a failed one.
const (
	PhaseInit     Phase = "init"
	PhasePlan     Phase = "plan"
	PhaseRefresh  Phase = "refresh"
	PhaseRead     Phase = "read"
	PhaseImport   Phase = "import"
	PhaseValidate Phase = "validate"
	PhaseSchema   Phase = "schema"
	PhaseList     Phase = "list"
	// PhaseLocate and PhaseStates count the root modules and the states of a set.
	PhaseLocate Phase = "locate"
	PhaseStates Phase = "states"
	PhaseDone   Phase = "done"
)

// Event is one step of a run. A phase's start has no Address and no Count.
type Event struct {
	Phase   Phase
	Address string
	Count   int // objects seen so far in this phase of this run
	Total   int // objects that the phase will see, or 0 if that is not known
}

// Input is what to plan.
type Input struct {
	// State is the candidate; nil plans from nothing.
	State []byte
	// Files overlay the configuration, by path relative to Root.Dir.
	// A nil value hides a file.
	Files map[string][]byte
	// Repository takes the place of Files where a unit's own terragrunt.hcl changes. It has every changed file, by absolute path.
	Repository map[string][]byte
	// Others are states of other root modules, to be read in place of what those have stored.
	Others         []remotestate.Candidate
	Targets        []string
	GenerateConfig bool
	// NeedsTargets means that the rest of the configuration may fail, so Narrowed keeps the targets however many they are.
	NeedsTargets bool
	// OneAtATime plans without parallelism, so that a provider's panic can be traced to one object.
	OneAtATime bool
	// Again asks for a second plan of the same input, to see which values differ from run to run.
	Again bool
	// Unread are the objects that need not be refreshed. Only a provider behind a proxy is spared them.
	Unread map[proxy.Object]bool

	// captures is set for the plan that Connect makes.
	captures bool
}

// StateToPlan gives a state that is yet to be stored as none, as a transaction gives it, so that the two share a plan.
func StateToPlan(state *statefile.State) []byte {
	if state.Serial() == 0 && len(state.Objects())+len(state.Outputs()) == 0 {
		return nil
	}
	return state.Text()
}

// refreshed counts the objects that a plan of in reads, or gives 0 if that cannot be told.
func (in Input) refreshed() (count int) {
	state, err := statefile.Parse(in.State)
	if err != nil || len(in.Targets) > 0 {
		return 0
	}
	for _, o := range state.Objects() {
		if o.Addr().Mode == statefile.Managed {
			count++
		}
	}
	return count
}

// ErrClosed is returned by a Runner after Close.
var ErrClosed = errors.New("the scratch copy has been closed")

// Runner owns one scratch copy, made on first use. It is safe for concurrent
// use; runs take turns.
type Runner struct {
	root  Root
	plans atomic.Int64

	mu     sync.Mutex
	closed bool
	binary *Binary
	unit   *terragrunt.Unit
	site   *site
	// offered are the outputs of other units with which a unit's site was prepared.
	offered terragrunt.Outputs
	scratch *scratch
	// What successful runs gave, by their Inputs.
	planned  map[[sha256.Size]byte]*tfplan.Plan
	salvaged map[[sha256.Size]byte][]byte
	failed   map[[sha256.Size]byte]expectedFailure
}

// New returns a Runner. It reads nothing and starts nothing.
func New(root Root) *Runner {
	return &Runner{root: root, planned: map[[sha256.Size]byte]*tfplan.Plan{}, salvaged: map[[sha256.Size]byte][]byte{}}
}

// Root returns what the Runner was made with.
func (r *Runner) Root() Root { return r.root }

// Progress reports work that is done beside the runs, such as direct calls.
func (r *Runner) Progress(event Event) {
	if r.root.Progress != nil {
		r.root.Progress(event)
	}
}

// Plans counts the plans really run, failed ones included.
func (r *Runner) Plans() int { return int(r.plans.Load()) }

// Close waits for any run in progress and removes the scratch copy.
func (r *Runner) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	return r.discard()
}

// Forget drops the remembered plans and the scratch copy, so that the next run
// sees the configuration and the infrastructure as they are now.
func (r *Runner) Forget() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.discard()
}

func (r *Runner) forgetPlans() {
	clear(r.planned)
	clear(r.salvaged)
	clear(r.failed)
}

func (r *Runner) discard() error {
	s := r.scratch
	r.scratch = nil
	r.site = nil
	r.forgetPlans()
	if s == nil {
		return nil
	}
	return s.remove()
}

// open returns the scratch copy, making it if need be. The caller holds r.mu.
func (r *Runner) open(ctx context.Context) (*scratch, error) {
	if r.closed {
		return nil, ErrClosed
	}
	if r.scratch != nil {
		return r.scratch, nil
	}
	binary, err := r.identify(ctx)
	if err != nil {
		return nil, err
	}
	at, err := r.prepare(ctx)
	if err != nil {
		return nil, err
	}
	r.scratch, err = newScratch(ctx, r.root, at, binary)
	return r.scratch, err
}
