package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/files"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// The ways to obtain an object's state entry.
const (
	ModeAuto     = "auto"
	ModeImport   = "import"
	ModeSkeleton = "skeleton"
)

// DefaultMaxRounds is the number of plans that may be spent on corrections.
const DefaultMaxRounds = 10

// Request is one object to adopt. The public package adopt documents the fields of these types.
type Request struct {
	Address, Type, ID string
	Identity          json.RawMessage
	Provider, Like    string
	Set, AllowUnread  []string
	AllowUpdate       []string
}

// Options say what to adopt, and how. A zero value leaves the default.
type Options struct {
	Requests                        []Request
	Mode, File                      string
	MaxRounds                       int
	Emit                            bool
	AllowUnverified, AllowDuplicate bool
	AllowUnread                     []string
	ConfirmUnread                   func(ctx context.Context, address, risk string) (bool, error)
	AllowUpdate                     []string
	ConfirmUpdate                   func(ctx context.Context, alike []report.Object) (bool, error)
	Targeted, Fold                  bool
	UnsetVariables                  bool
	Progress                        func(report.Round)
	ShowSensitive                   bool

	// Scripted lets Emit keep the objects that need a skeleton. The caller must record those in a script.
	Scripted bool

	// Listed, unless nil, gives the object of a request as a list has just read it, or nothing.
	Listed func(Request) Listed
	// ExactIDs takes no ARN, name or URL for an import ID, as where the IDs come from a search or a log.
	ExactIDs bool

	// importsFile gets the import blocks.
	importsFile string
	// splitFiles gives a large batch a file for each service, in place of File.
	splitFiles bool
}

// Proposal is a batch's outcome. State is nil with Emit, and if no object was adopted.
type Proposal struct {
	State   []byte
	Files   []files.File
	Objects []report.Object
}

// Prepare works out how to adopt the objects into state, and writes nothing. The runner remembers its last plan,
// which is of exactly the proposal. The error is one that no single object accounts for.
func Prepare(ctx context.Context, runner *tfrun.Runner, state *statefile.State, opts Options) (*Proposal, error) {
	opts, err := opts.withDefaults()
	if err != nil {
		return nil, err
	}
	proposal, err := adoptAll(ctx, runner, state, opts)
	if err != nil {
		return nil, err
	}
	layout, err := runner.Layout(ctx)
	if err != nil {
		return nil, err
	}
	proposal.Files, err = files.AtOrigin(layout, proposal.Files)
	if err != nil {
		return nil, err
	}
	return proposal, nil
}

func (opts Options) withDefaults() (Options, error) {
	opts.Mode = cmp.Or(opts.Mode, ModeAuto)
	opts.MaxRounds = cmp.Or(opts.MaxRounds, DefaultMaxRounds)
	opts.splitFiles = opts.File == ""
	opts.importsFile = cmp.Or(opts.File, files.Imports)
	opts.File = cmp.Or(opts.File, files.Default)
	if !slices.Contains([]string{ModeAuto, ModeImport, ModeSkeleton}, opts.Mode) {
		return opts, fmt.Errorf("there is no mode %q; choose auto, import or skeleton", opts.Mode)
	}
	if opts.MaxRounds < 1 {
		return opts, errors.New("the number of rounds must be at least 1")
	}
	return opts, nil
}

// Callers need no other package of the engine.
type (
	// File is one to create, or the whole new content of one to extend.
	File = files.File
	// Object says what became of one request.
	Object = report.Object
	// Round is how far a batch has come.
	Round = report.Round
)

// Causes of an Object's Err, for errors.Is.
var (
	ErrManaged    = report.ErrManaged
	ErrAdopted    = report.ErrAdopted
	ErrNotFound   = report.ErrNotFound
	ErrDiffers    = report.ErrDiffers
	ErrNearMatch  = report.ErrNearMatch
	ErrDependents = report.ErrDependents
	ErrUnverified = report.ErrUnverified
	ErrUnread     = report.ErrUnread
	ErrNeedsBlock = report.ErrNeedsBlock
)
