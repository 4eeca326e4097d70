package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/entry"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// No schema says whether a type can be imported; only the refusal does.

// importAll gets an entry for every object whose type can be imported.
func (b *batch) importAll(ctx context.Context) error {
	wanted := func(o *object) bool { return b.Mode != ModeSkeleton && o.Like == "" }
	byBlock := b.where(func(o *object) bool {
		_, possible := b.importTarget(o)
		return wanted(o) && possible && o.report.Method == ""
	})
	groups := b.holdBackListed(byBlock)
	heldBack := map[*object]bool{}
	for _, group := range groups {
		for _, o := range group.heldBack {
			heldBack[o] = true
		}
	}
	byBlock = slices.DeleteFunc(byBlock, func(o *object) bool { return heldBack[o] })
	if err := b.importByBlocks(ctx, append(byBlock, b.twinsByBlock(byBlock, twinsPerType)...), false); err != nil {
		return err
	}
	var unlike []*object
	for _, group := range groups {
		if !b.takeListed(group) {
			unlike = append(unlike, group.heldBack...)
		}
	}
	if err := b.importByBlocks(ctx, unlike, false); err != nil {
		return err
	}
	for _, o := range b.where(func(o *object) bool { return wanted(o) && o.report.Method == "" && o.occupant == nil }) {
		if err := b.importByCommand(ctx, o); err != nil {
			return err
		}
	}
	return nil
}

// importTarget is where an import block can read the object. Without a block of its
// own that has to be in the root module, the only one in which Terraform generates any.
func (b *batch) importTarget(o *object) (at statefile.Addr, possible bool) {
	switch {
	case !b.binary.AtLeast("1.5.0"):
		return at, false
	case o.twinOf != nil:
		return o.at, true
	case b.config.Root.ComputedImports && !o.hasImport:
		// One of those may name the object, and an address takes only one import block.
	case o.occupant == nil && !o.generated():
		return o.at, true
	case o.occupant == nil && o.hasImport:
		return o.at, o.at == rootAddr(o.addr.Type, o.addr.Name)
	}
	return rootAddr(o.addr.Type, o.scratchName()), b.providerAtRoot(o)
}

// providerAtRoot reports whether a block in the root module can name the object's provider configuration.
func (b *batch) providerAtRoot(o *object) bool {
	atRoot, err := b.config.Root.Provider(o.provider.Ref)
	return err == nil && len(o.provider.Module) == 0 && !o.provider.Ref.Keyed && withoutRegistry(atRoot.Source) == withoutRegistry(o.provider.Source)
}

// importBlock imports the object by its identity if that can be done, or has to be.
func (b *batch) importBlock(o *object, to statefile.Addr, provider string) []byte {
	block := tfconfig.ImportBlock(to.String(), o.ID, provider)
	if o.identity != nil && (o.ID == "" || b.binary.ImportsByIdentity()) {
		block.Attrs[1] = tfconfig.Attr{Name: "identity", Value: o.identity}
	}
	return tfconfig.Render(block)
}

func (b *batch) importInput(objects []*object) tfrun.Input {
	in := tfrun.Input{State: b.base.Text(), Files: map[string][]byte{}, NeedsTargets: b.Targeted}
	for _, o := range objects {
		at, _ := b.importTarget(o)
		provider := ""
		if at != o.at || o.generated() {
			provider = o.providerArgument(at)
			in.GenerateConfig = true
		}
		in.Targets = append(in.Targets, at.String())
		if at != o.at || !o.hasImport {
			in.Files[o.scratchName()+".tf"] = b.importBlock(o, at, provider)
		}
	}
	return in
}

// importByBlocks reads the objects in one plan. That plan usually fails, on wrong IDs or on the
// blocks that Terraform generates, but the state it saves has every object that could be read.
func (b *batch) importByBlocks(ctx context.Context, objects []*object, oneAtATime bool) error {
	if len(objects) == 0 {
		return nil
	}
	b.announce("import", func(o *object) bool { return o.entry != nil })
	in := b.importInput(objects)
	in.OneAtATime = oneAtATime
	state, err := tfrun.Narrowed(ctx, in, func(ctx context.Context, narrowed tfrun.Input) ([]byte, error) {
		in = narrowed
		return b.runner.Salvage(ctx, narrowed)
	})
	failure, failed := errors.AsType[*tfrun.Error](err)
	if (err != nil && (!failed || failure.Command == "init")) || (!failed && state == nil) {
		return err
	}
	missing, err := b.takeImported(state, objects)
	onlyTwinsMissing := !slices.ContainsFunc(missing, func(o *object) bool { return o.twinOf == nil })
	if failed && !failure.Crashed && onlyTwinsMissing {
		// A search prepares the same adoption again before it writes.
		b.runner.RememberFailure(in, state, failure)
	}
	switch {
	case err != nil || len(missing) == 0:
		return err
	case !failed:
		for _, o := range missing {
			o.fail(errNoInstance)
		}
		return nil
	}
	untried, rest := b.answerImportErrors(failure, missing)
	// A twin waits for its object, so that it does not repeat that one's failure or panic.
	untried = slices.DeleteFunc(untried, func(t *object) bool { return t.twinOf != nil && t.twinOf.asImported == nil })
	suspect := indexOf(objects).namedBy(tfplan.Diagnostic{Address: failure.CrashedAt()})
	switch {
	case len(untried) == 0:
		return nil
	case failure.Crashed && len(objects) == 1:
		untried[0].fail(errCrash(failure))
		return nil
	case failure.Crashed && !oneAtATime:
		return b.importByBlocks(ctx, untried, true)
	case !failure.Crashed && len(untried) < len(objects):
		return b.importByBlocks(ctx, untried, oneAtATime)
	case !failure.Crashed && pointElsewhere(rest):
		return failure
	case len(objects) == 1:
		b.importFailed(objects[0], rest)
		return nil
	case len(failure.Logged) == 0, failure.Crashed && suspect == nil:
		return failure // It is not about any of the objects, so fewer would fail as well.
	}
	// The suspect runs alone, so that a panic is only ever blamed on proof.
	split := len(untried) / 2
	if suspect != nil {
		split = slices.Index(untried, suspect) + 1
		if split > 0 {
			untried[0], untried[split-1], split = suspect, untried[0], 1
		}
	}
	if err := b.importByBlocks(ctx, untried[:split], oneAtATime); err != nil {
		return err
	}
	return b.importByBlocks(ctx, untried[split:], oneAtATime)
}

// takeImported gives the objects their entries from a plan's state, and returns those that it lacks.
func (b *batch) takeImported(state []byte, objects []*object) (missing []*object, err error) {
	if state == nil {
		return slices.Clone(objects), nil
	}
	imported, err := readSnapshot(state)
	if err != nil {
		return nil, err
	}
	for _, o := range objects {
		if at, _ := b.importTarget(o); isManaged(imported.State, at) {
			o.fail(o.imported(imported, at))
		} else {
			missing = append(missing, o)
		}
	}
	return missing, nil
}

// answerImportErrors deals with the objects that have errors of their own, and
// returns the other objects and the other errors.
func (b *batch) answerImportErrors(failure *tfrun.Error, objects []*object) (untried []*object, rest []tfplan.Diagnostic) {
	blamed, rest := blame(failure, objects)
	for _, o := range objects {
		diags := blamed[o]
		if failure.Crashed {
			diags = slices.DeleteFunc(diags, tfplan.Diagnostic.LostProvider)
		}
		switch {
		case len(diags) == 0:
			untried = append(untried, o)
		case bytes.Contains(failure.Generated, []byte(o.scratchName())) && !errtext.NoImporter(diagnosticsText(diags)):
			// It was read, and the plan withholds its state. `terraform import` does not.
		default:
			b.importFailed(o, diags)
		}
	}
	return untried, rest
}

// importByCommand needs no valid configuration, but costs a run for each object.
func (b *batch) importByCommand(ctx context.Context, o *object) error {
	if o.ID == "" {
		o.fail(errors.New("here it can only be imported by `terraform import`, which takes no identity; give its ID"))
		return nil
	}
	b.announce("import", func(o *object) bool { return o.entry != nil })
	in := tfrun.Input{State: b.base.Text()}
	if o.generated() {
		in.Files = map[string][]byte{b.draftFile(o, o.scratchName()+".tf"): tfconfig.Render(o.header(o.at))}
	}
	state, err := b.runner.Import(ctx, in, o.at.String(), o.ID)
	if failure, failed := errors.AsType[*tfrun.Error](err); failed && failure.Crashed {
		o.fail(errCrash(failure))
		return nil
	} else if failed {
		b.importFailed(o, failure.Errors())
		return nil
	} else if err != nil {
		return err
	}
	imported, err := readSnapshot(state)
	if err == nil {
		o.fail(o.imported(imported, o.at))
	}
	return err
}

func (o *object) imported(from *snapshot, at statefile.Addr) error {
	e, err := from.entry(at)
	if err != nil {
		return err
	} else if e == nil {
		return errNoInstance
	}
	o.takeImport(e)
	return nil
}

func (o *object) takeImport(e *entry.Entry) {
	o.take(e)
	o.report.Method = ModeImport
	o.asImported = o.values()
	for _, a := range o.assignments {
		o.writeState(a.path, a.value, "given with --set")
	}
}

// readIdentity checks the request's identity, if it has one.
func (o *object) readIdentity() error {
	if len(o.Identity) == 0 {
		return nil
	}
	decoded, err := attr.Decode(o.Identity)
	if err == nil && decoded == nil {
		return nil
	}
	o.identity, _ = decoded.(attr.Object)
	if err != nil || len(o.identity) == 0 {
		return errors.New("the identity must be a JSON object with at least one attribute")
	}
	return nil
}

var errNoInstance = errors.New("the configuration has no such instance; check the keys that count or for_each gives the block and the modules around it")

func errCrash(failure *tfrun.Error) error {
	return fmt.Errorf("the provider crashed on it (%s); check the form of the ID, or leave the object out", cmp.Or(failure.Panic(), "it gave no reason"))
}

func (b *batch) importFailed(o *object, diags []tfplan.Diagnostic) {
	text := diagnosticsText(diags)
	o.unfound = !errtext.NoImporter(text) && !errtext.NoImportTarget(text)
	switch {
	case errtext.NoImporter(text) && b.Mode == ModeImport:
		o.fail(hint.With(fmt.Errorf("%s cannot be imported", o.addr.Type), "To adopt it by a skeleton, leave out %s.", hint.Mode.To(ModeImport)))
	case errtext.NoImporter(text) && o.hasImport:
		o.fail(fmt.Errorf("%s cannot be imported; remove its import block to adopt it by a skeleton", o.addr.Type))
	case errtext.NoImporter(text):
		o.report.Method = ModeSkeleton
	case errtext.NoImportTarget(text):
		o.fail(errNoInstance)
	case errtext.ImportedNothing(text):
		o.fail(fmt.Errorf("%w: provider %s found nothing with that ID; check the ID, the account and the region", report.ErrNotFound, o.ref))
	case errtext.ObjectAbsent(text):
		o.fail(fmt.Errorf("%w: %s", report.ErrNotFound, text))
	default:
		o.fail(fmt.Errorf("the import failed: %s", text))
	}
}
