package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

type batch struct {
	Options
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

func newBatch(ctx context.Context, runner *tfrun.Runner, base *statefile.State, opts Options) (*batch, error) {
	layout, err := runner.Layout(ctx)
	return &batch{Options: opts, runner: runner, layout: layout, base: base}, err
}

func adoptAll(ctx context.Context, runner *tfrun.Runner, base *statefile.State, opts Options) (*Proposal, error) {
	b, err := newBatch(ctx, runner, base, opts)
	if err != nil {
		return nil, err
	}
	b.accept(opts.Requests, b.Mode != ModeSkeleton)
	result := &Proposal{}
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

func (b *batch) run(ctx context.Context, result *Proposal) (err error) {
	if b.binary, err = b.runner.Binary(ctx); err != nil {
		return err
	}
	if b.binary.Legacy() && b.base.Version() == 4 && b.base.Serial() == 0 && len(b.base.Objects()) == 0 {
		b.base = statefile.NewLegacy(b.base.Lineage()) // the root module's first state
	}
	switch legacyState := b.base.Version() < 4; {
	case b.Emit && legacyState:
		return fmt.Errorf("import blocks need Terraform 1.5 or later, and the state has format version %d; upgrade it first", b.base.Version())
	case b.Emit && !b.binary.AtLeast("1.5.0"):
		return &tfrun.UnsupportedError{Binary: b.binary, What: "read import blocks"}
	case legacyState && b.binary.Legacy():
		for _, o := range b.where(func(o *object) bool { return o.unnamed || o.ID == "" }) {
			o.fail(fmt.Errorf("with %s an object needs an address and an ID", b.binary))
		}
		return b.runLegacy(ctx, result)
	case legacyState:
		return hint.With(fmt.Errorf("the state has format version %d, in which %s cannot verify an adoption; upgrade the state first", b.base.Version(), b.binary), "Or name Terraform 0.11 with %s.", hint.Terraform)
	case b.binary.Legacy():
		return hint.With(fmt.Errorf("%s cannot read a state of format version 4", b.binary), "Name a later version with %s.", hint.Terraform)
	}
	if err := b.loadConfig(b.binary.OpenTofu); err != nil {
		return err
	}
	if err := b.refuseRefactored(); err != nil {
		return err
	}
	if err := b.resolveAll(ctx); err != nil {
		return err
	}
	b.refuseUnemittable()
	for _, step := range []func(context.Context) error{b.importAll, b.importByOtherNames, b.recognise, b.proveImports} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	b.refuseUnimportable()
	if err := b.buildSkeletons(ctx); err != nil {
		return err
	}
	b.chooseNames()
	if err := b.converge(ctx, result); err != nil {
		return err
	}
	b.reportImportBlocks()
	return nil
}

// WithWayRound names the way round a plan that fails elsewhere in the configuration.
func WithWayRound(err error) error {
	if failure, failed := errors.AsType[*tfrun.Error](err); !failed || failure.Command != "plan" {
		return err
	}
	return hint.With(err, "If that has nothing to do with what you adopt, %s plans only what these objects need.", hint.Verify.To("off"))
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
