package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/files"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// emitAll describes the requests as import blocks, with the resource blocks that those need. It first imports the objects in the scratch
// copy, to show that they exist and that no other address has them.
func emitAll(ctx context.Context, runner *tfrun.Runner, base *statefile.State, opts Options) (*Proposal, error) {
	if base.Version() < 4 {
		return nil, fmt.Errorf("import blocks need Terraform 1.5 or later, and the state has format version %d; upgrade it first", base.Version())
	}
	b, err := newBatch(ctx, runner, base, opts)
	if err != nil {
		return nil, err
	}
	b.accept(opts.Requests, false)
	if err := b.loadConfig(runner.IsOpenTofu(ctx)); err != nil {
		return nil, err
	}
	// An ID that may be a secret must be refused before a name is made of it.
	for _, o := range b.active() {
		o.fail(b.checkEmittable(ctx, o))
	}
	if err := b.refuseRefactored(); err != nil {
		return nil, err
	}
	b.refuseClaimed()
	b.chooseNames()
	if err := b.readBeforeEmitting(ctx); err != nil {
		return nil, b.scrubbed(err)
	}
	result := &Proposal{}
	set := &files.Set{Layout: b.layout}
	if err := b.generateMissingBlocks(ctx, set); err != nil {
		return nil, err
	}
	for _, o := range b.objects {
		if o.report.Err == nil {
			o.fail(b.emit(o, set))
		}
		result.Objects = append(result.Objects, o.finalReport())
	}
	result.Files = set.Files
	return result, nil
}

func (b *batch) checkEmittable(ctx context.Context, o *object) error {
	if b.Mode == ModeSkeleton || o.Like != "" || len(o.Set) > 0 {
		return hint.With(errors.New("an import block cannot express a skeleton, or values that are given"), "To change the state itself, leave out %s.", hint.Emit)
	}
	if err := b.locate(o); err != nil {
		return err
	}
	return b.refuseSecretID(ctx, o)
}

func (b *batch) emit(o *object, set *files.Set) error {
	file := b.config.Destination(b.config.Root, b.File)
	block := b.importBlock(o, o.addr, "")
	o.report.Method = ModeImport
	o.report.ID = o.ID
	o.report.File = file
	o.report.Block = string(block)
	if b.config.Root.ComputedImports || slices.ContainsFunc(b.imports[o.addr], func(block tfconfig.Import) bool { return block.ID == "" && o.ID != "" }) {
		o.report.Warnings = append(o.report.Warnings, "an import block with a computed address or ID may bring another object here; check the ID in the plan")
	}
	if o.hasImport {
		o.report.Block = ""
		return nil
	}
	return set.Append(file, block)
}

// refuseSecretID keeps an ID out of a .tf file unless the schema clears it.
func (b *batch) refuseSecretID(ctx context.Context, o *object) error {
	resource, err := tfrun.CachedSchema(b.runner.Root(), o.provider.Source, o.addr.Type)
	if err != nil {
		resource, err = b.runner.Schema(ctx, o.provider.Source, o.addr.Type)
	}
	if err != nil {
		return fmt.Errorf("only the provider's schema can tell whether the ID is a secret, and it could not be read: %w", err)
	}
	if producesSecret(schema.Resource(resource)) {
		return hint.With(errors.New("the type produces a secret and the ID may be that secret, which must not enter a .tf file"), "To change the state itself, leave out %s.", hint.Emit)
	}
	return nil
}
