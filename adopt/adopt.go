// Package adopt brings objects that already exist under Terraform's management.
// It works in a scratch copy, and proposes a state and files for the caller to store.
package adopt

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Mode says how an object's state entry is obtained.
type Mode string

// The modes.
const (
	// ModeAuto imports, and falls back on a skeleton for a type with no importer.
	ModeAuto   Mode = engine.ModeAuto
	ModeImport Mode = engine.ModeImport
	// ModeSkeleton builds the entry from the schema, the ID and the block, and refreshes it.
	ModeSkeleton Mode = engine.ModeSkeleton
)

// DefaultMaxRounds is the number of plans that may be spent on corrections.
const DefaultMaxRounds = engine.DefaultMaxRounds

// Request is one object to adopt.
type Request struct {
	// Address may be empty if Type is given: the object is then named after its tags or its name.
	Address string
	Type    string
	// ID is what `terraform import` takes or, for a skeleton, the id attribute.
	ID string
	// Identity, a JSON object, stands in for ID where the provider has resource identities.
	Identity json.RawMessage
	// Provider, such as "aws.west", is the provider configuration of a generated block.
	Provider string
	// Like is the address of a managed object of the same type to shape a skeleton on.
	Like string
	// Set holds PATH=VALUE pairs to write into the entry before it is refreshed.
	Set []string
	// AllowUnread is Options.AllowUnread for this object alone.
	AllowUnread []string
	// AllowUpdate is Options.AllowUpdate for this object alone.
	AllowUpdate []string
}

// Options says what to adopt, and in which root module.
type Options struct {
	Dir       string   // the root module; "" is the current directory
	Workspace string   // "" is TF_WORKSPACE, then the directory's own
	Terraform string   // the binary; "" finds Terraform or OpenTofu
	Vars      []string // NAME=VALUE
	VarFiles  []string

	Requests  []Request
	Mode      Mode // "" is ModeAuto
	MaxRounds int  // 0 is DefaultMaxRounds
	// File is the name of the file that gets all new blocks. Without it they go to adopted.tf,
	// or to a file for each service if they are many. Import blocks go to imports.tf.
	File string
	// Emit proposes import blocks, and the resource blocks that they need, and no state.
	Emit bool
	// AllowUnverified accepts an object that could not be shown to exist.
	AllowUnverified bool
	// AllowDuplicate accepts an object that looks like one already in the state.
	AllowDuplicate bool
	// AllowUnread accepts content or a secret that nobody read from the object: stored as the user's block
	// has it, or missing from a generated one. Each item is PATH, ADDRESS.PATH or "*".
	AllowUnread []string
	// ConfirmUnread, if not nil, is asked about each object with such a value that AllowUnread does not name.
	ConfirmUnread func(ctx context.Context, address, risk string) (accept bool, err error)
	// AllowUpdate accepts an object although the next apply updates these attributes in place. Each item is PATH, ADDRESS.PATH or "*".
	AllowUpdate []string
	// ConfirmUpdate, if not nil, is asked about the objects whose Updates have the same paths that AllowUpdate does not name.
	ConfirmUpdate func(ctx context.Context, alike []Object) (accept bool, err error)
	// Targeted plans only the objects and what they depend on. It works where the rest of the configuration fails, and shows nothing of that rest.
	Targeted bool
	// Fold gives look-alike objects that were requested without an address one block with for_each.
	Fold bool
	// UnsetVariables leaves the variables that stand for secrets without a file that holds their values.
	UnsetVariables bool
	// Progress, if not nil, is told of each round.
	Progress func(Round)
	// ShowSensitive leaves secrets unmasked in an Object's Differences and Suggested.
	ShowSensitive bool
}

// Proposal is what would adopt the objects. Those that failed leave no trace in State or Files.
type Proposal struct {
	// State is the candidate, with its serial raised by one. It is nil with
	// Emit, and when no object could be adopted.
	State   []byte
	Files   []File
	Objects []Object // one for each request, in order
}

// File is a file to create, or the whole new content of one to extend.
type File struct {
	Path    string // relative to the root module
	Content []byte
	Mode    fs.FileMode
	Secret  bool   // the content must not be shown
	Base    []byte // what the file held when it was read; empty, not nil, if there was none
}

type (
	// Object says what became of one request. Its secrets are masked, and its Err is nil on success.
	Object = report.Object
	// Round is how far a batch has come.
	Round = report.Round
	// Correction is something done to an attribute to reach a plan with no change.
	Correction = report.Correction
	// Difference is a disagreement between an object and its block.
	Difference = report.Difference
)

// Causes of an Object's Err, for errors.Is.
var (
	// ErrManaged means that the address, or the object under another one, is in the state.
	ErrManaged = report.ErrManaged
	// ErrAdopted is the kind of ErrManaged that leaves nothing to do: the address holds that
	// very object or, for a request without an address, the Object's Address does.
	ErrAdopted = report.ErrAdopted
	// ErrNotFound means that the provider looked for the object and found none.
	ErrNotFound = report.ErrNotFound
	// ErrDiffers means that a plan would still change the object.
	ErrDiffers = report.ErrDiffers
	// ErrNearMatch is the kind of ErrDiffers that AllowUpdate settles. The Object's Unaccepted has the paths.
	ErrNearMatch = report.ErrNearMatch
	// ErrDependents means that an attribute left null would force the replacement of another object.
	ErrDependents = report.ErrDependents
	// ErrUnverified means that nothing showed the object to exist.
	ErrUnverified = report.ErrUnverified
	// ErrUnread means that adoption would go by a value that nobody read. The Object's Unread names it.
	ErrUnread = report.ErrUnread
	// ErrNeedsBlock means that there is no resource block, and none can safely be written.
	ErrNeedsBlock = report.ErrNeedsBlock
)

// Prepare works out how to adopt the objects into state, and writes nothing. Its last
// plan is of exactly the proposed state and files, and changes nothing of the adopted objects but their Updates.
// A failure that belongs to one request is in that request's Object, not in the error.
func Prepare(ctx context.Context, state *statefile.State, opts Options) (_ *Proposal, err error) {
	if state == nil {
		return nil, errors.New("adopt needs a state, even an empty one")
	}
	runner := tfrun.New(tfrun.Root{
		Dir: cmp.Or(opts.Dir, "."), Workspace: opts.Workspace, Binary: opts.Terraform, Vars: opts.Vars, VarFiles: opts.VarFiles,
	})
	defer func() { err = errors.Join(err, runner.Close()) }()
	prepared, err := engine.Prepare(ctx, runner, state, opts.forEngine())
	if err != nil {
		return nil, err
	}
	proposal := &Proposal{State: prepared.State, Objects: prepared.Objects}
	for _, file := range prepared.Files {
		proposal.Files = append(proposal.Files, File(file))
	}
	return proposal, nil
}

func (opts Options) forEngine() engine.Options {
	requests := make([]engine.Request, len(opts.Requests))
	for i, request := range opts.Requests {
		requests[i] = engine.Request(request)
	}
	return engine.Options{
		Requests: requests, Mode: string(opts.Mode), MaxRounds: opts.MaxRounds, File: opts.File, Emit: opts.Emit,
		AllowUnverified: opts.AllowUnverified, AllowDuplicate: opts.AllowDuplicate,
		AllowUnread: opts.AllowUnread, ConfirmUnread: opts.ConfirmUnread,
		AllowUpdate: opts.AllowUpdate, ConfirmUpdate: opts.ConfirmUpdate, Targeted: opts.Targeted, Fold: opts.Fold,
		UnsetVariables: opts.UnsetVariables, Progress: opts.Progress, ShowSensitive: opts.ShowSensitive,
	}
}
