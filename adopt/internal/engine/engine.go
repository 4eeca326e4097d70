package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/adopt/internal/files"
	"github.com/tfsurgeon/tfsurgeon/adopt/internal/report"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// The ways to obtain an object's state entry.
const (
	ModeAuto     = "auto"
	ModeImport   = "import"
	ModeSkeleton = "skeleton"
)

// Request is one object to adopt. The adopt package documents the fields.
type Request struct {
	Address, Type, ID string
	Identity          json.RawMessage
	Provider, Like    string
	Set, AllowUnread  []string
}

// Settings apply to a whole batch.
type Settings struct {
	Mode, File                      string
	SplitFiles                      bool // a large batch gets a file for each service instead of File
	UnsetVariables                  bool
	Progress                        func(report.Round)
	MaxRounds                       int
	AllowUnverified, AllowDuplicate bool
	ShowSensitive                   bool
	AllowUnread                     []string
	ConfirmUnread                   func(ctx context.Context, address, risk string) (bool, error)
}

// Result is a batch's outcome. State is nil if no object was adopted.
type Result struct {
	State   []byte
	Files   []files.File
	Objects []report.Object
}

type batch struct {
	Settings
	layout  tfrun.Layout
	runner  *tfrun.Runner
	binary  tfrun.Binary
	base    *statefile.State
	config  *tfconfig.Config // nil with Terraform 0.11
	objects []*object
	twins   []*object // requests for made-up objects, which test the importers

	schemas map[ownerScope]typeSchema
	imports map[statefile.Addr][]tfconfig.Import // the user's import blocks
	rounds  map[string]int                       // by step
}

func newBatch(ctx context.Context, runner *tfrun.Runner, base *statefile.State, settings Settings) (*batch, error) {
	layout, err := runner.Layout(ctx)
	return &batch{Settings: settings, runner: runner, layout: layout, base: base}, err
}

// Run writes nothing. Its error is one that no single object accounts for.
func Run(ctx context.Context, runner *tfrun.Runner, base *statefile.State, settings Settings, requests []Request) (*Result, error) {
	b, err := newBatch(ctx, runner, base, settings)
	if err != nil {
		return nil, err
	}
	b.accept(requests, b.Mode != ModeSkeleton)
	result := &Result{}
	if len(b.active()) > 0 {
		if err := b.run(ctx, result); err != nil {
			return nil, b.scrubbed(err)
		}
	}
	for _, o := range b.objects {
		result.Objects = append(result.Objects, o.finalReport())
	}
	return result, nil
}

// scrubbed hides the secrets of every object in an error.
func (b *batch) scrubbed(err error) error {
	for _, o := range b.objects {
		err = o.secrets.scrubError(err)
	}
	return err
}

func (b *batch) run(ctx context.Context, result *Result) (err error) {
	if b.binary, err = b.runner.Binary(ctx); err != nil {
		return err
	}
	if b.binary.Legacy() && b.base.Version() == 4 && b.base.Serial() == 0 && len(b.base.Objects()) == 0 {
		b.base = statefile.NewLegacy(b.base.Lineage()) // the root module's first state
	}
	switch legacyState := b.base.Version() < 4; {
	case legacyState && b.binary.Legacy():
		for _, o := range b.where(func(o *object) bool { return o.unnamed || o.ID == "" }) {
			o.fail(fmt.Errorf("with %s an object needs an address and an ID", b.binary))
		}
		return b.runLegacy(ctx, result)
	case legacyState:
		return fmt.Errorf("the state has format version %d, in which %s cannot verify an adoption: name Terraform 0.11 with --terraform, or upgrade the state first", b.base.Version(), b.binary)
	case b.binary.Legacy():
		return fmt.Errorf("%s cannot read a state of format version 4: name a later version with --terraform", b.binary)
	}
	if err := b.loadConfig(b.binary.OpenTofu); err != nil {
		return err
	}
	if err := b.refuseRefactored(); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{b.resolveAll, b.importAll, b.recognise, b.proveImports, b.buildSkeletons} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	b.chooseNames()
	return b.converge(ctx, result)
}

// announce reports a round that is about to start.
func (b *batch) announce(step string, settled func(*object) bool) {
	if b.Progress == nil {
		return
	}
	if b.rounds == nil {
		b.rounds = map[string]int{}
	}
	b.rounds[step]++
	round := report.Round{Step: step, Number: b.rounds[step]}
	for _, o := range b.objects {
		switch {
		case errors.Is(o.report.Err, report.ErrAdopted), o.report.Err == nil && settled(o):
			round.Settled++
		case o.report.Err == nil:
			round.Unsettled++
		default:
			round.Failed++
		}
	}
	b.Progress(round)
}

// active lists the objects that have not failed.
func (b *batch) active() []*object {
	return b.where(func(*object) bool { return true })
}

func (b *batch) where(test func(*object) bool) []*object {
	return slices.DeleteFunc(slices.Clone(b.objects), func(o *object) bool { return o.report.Err != nil || !test(o) })
}
