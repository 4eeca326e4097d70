package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/files"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/generate"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// validate repairs the generated blocks without reading any object. What it leaves is for the plans to report.
func (b *batch) validate(ctx context.Context) error {
	for _, o := range b.objects {
		o.doubtful = false
	}
	for range b.MaxRounds {
		set, err := b.literalFiles(ctx)
		if err != nil || len(b.active()) == 0 {
			return err
		}
		b.announce("validate", func(o *object) bool { return o.settled })
		diags, err := b.runner.Validate(ctx, overlayOf(set))
		if _, failed := errors.AsType[*tfrun.Error](err); failed {
			return nil
		} else if err != nil {
			return err
		}
		var errs []tfplan.Diagnostic
		for _, d := range diags {
			if d.LostProvider() {
				return nil
			} else if d.Severity == tfplan.SeverityError {
				errs = append(errs, d)
			}
		}
		if len(b.repair(errs, set)) == 0 {
			break
		}
	}
	return nil
}

// literalFiles renders the blocks without references. Validation would skip the
// values behind those, and every block that refers to one with an error.
func (b *batch) literalFiles(ctx context.Context) (*files.Set, error) {
	linked := b.where(func(o *object) bool { return o.generated() && !o.wording.onlyLiterals })
	for _, o := range linked {
		o.wording.onlyLiterals = true
	}
	set, err := b.draftedFiles(ctx)
	for _, o := range linked {
		o.wording.onlyLiterals = false
	}
	return set, err
}

// withStrandedImports explains a plan that fails because the user's import blocks still ask for objects that we gave up on.
func (b *batch) withStrandedImports(failure error) error {
	var causes []error
	for _, o := range b.objects {
		if o.hasImport && o.report.Err != nil && !errors.Is(o.report.Err, report.ErrAdopted) {
			causes = append(causes, fmt.Errorf("correct or remove the import block of %s, which is part of every plan: %s", o.addr, o.report.Err.Error()))
		}
	}
	if len(causes) == 0 {
		return failure
	}
	return errors.Join(append(causes, failure)...)
}

// repair answers errors, and returns the objects that it corrected or gave up on.
func (b *batch) repair(errs []tfplan.Diagnostic, set *files.Set) []*object {
	blamed := map[*object][]tfplan.Diagnostic{}
	complaints := map[*object][]generate.Complaint{}
	locate := b.draftLocator(set)
	index := indexOf(b.active())
	inCycle := map[*object]bool{}
	for _, d := range errs {
		if members, isCycle := strings.CutPrefix(d.Summary, "Cycle:"); isCycle {
			for word := range strings.FieldsSeq(members + " " + d.Detail) {
				if o := index[strings.TrimSuffix(word, ",")]; o != nil && o.generated() && !inCycle[o] {
					inCycle[o] = b.retreat(o)
				}
			}
			continue
		}
		o, place := locate(d)
		if o != nil {
			complaints[o] = append(complaints[o], generate.Complaint{Place: place, Text: d.Summary + "\n" + d.Detail})
		} else {
			o = index.namedBy(d)
		}
		blamed[o] = append(blamed[o], d)
	}
	unsettled := b.where(func(o *object) bool { return blamed[o] != nil || inCycle[o] })
	for _, o := range unsettled {
		if !inCycle[o] && !b.repairOne(o, complaints[o]) {
			o.fail(fmt.Errorf("it cannot be planned: %s", diagnosticsText(blamed[o])))
		}
	}
	return unsettled
}

func (b *batch) repairOne(o *object, complaints []generate.Complaint) bool {
	if o.draft == nil {
		return o.revertWritten()
	}
	earlier := slices.DeleteFunc(o.differences, func(d schema.Difference) bool { return o.draft.Refused(d.Path) })
	o.differences = nil // Else retreat would answer those.
	if generate.OfExpressions(complaints) && b.retreat(o) {
		return true
	}
	if !o.draft.Repair(complaints) {
		return o.revertWritten() || b.retreat(o)
	}
	// A difference whose cure was just refused would only come back, so it gets the next cure at once.
	for _, d := range earlier {
		if o.draft.Refused(d.Path) && attr.OverlapsAny(o.matched, d.Path) {
			o.retract("configuration", d.Path)
			b.remedy(o, d)
		}
	}
	return true
}

// traceCrash finds the object on which a provider panics, by planning one object at a time.
func (b *batch) traceCrash(ctx context.Context, in tfrun.Input, failure *tfrun.Error) ([]*object, error) {
	objects := b.active()
	if len(objects) > 1 {
		in.OneAtATime = true
		_, err := b.runner.Salvage(ctx, in)
		again, failed := errors.AsType[*tfrun.Error](err)
		if !failed || !again.Crashed {
			return nil, errors.Join(failure, ctx.Err())
		}
		failure = again
	}
	o := indexOf(objects).namedBy(tfplan.Diagnostic{Address: failure.CrashedAt()})
	if o == nil {
		return nil, failure
	}
	if !o.revertWritten() {
		o.fail(errCrash(failure))
	}
	return []*object{o}, nil
}

// draftLocator finds the generated block, and the place in it, that a diagnostic points to.
func (b *batch) draftLocator(set *files.Set) func(tfplan.Diagnostic) (*object, tfconfig.Place) {
	type block struct{ file, resource string }
	owners := map[block]*object{}
	locators := map[string]tfconfig.Locator{}
	for _, o := range b.where((*object).generated) {
		file := filepath.ToSlash(b.fileOf(o))
		owners[block{file, resourceKey(o.at)}] = o
		if _, parsed := locators[file]; !parsed {
			locators[file] = tfconfig.NewLocator(set.Content(file))
		}
	}
	return func(d tfplan.Diagnostic) (*object, tfconfig.Place) {
		if d.Range == nil {
			return nil, tfconfig.Place{}
		}
		place, _ := locators[d.Range.Filename].At(d.Range.Start.Line)
		return owners[block{d.Range.Filename, place.Resource}], place
	}
}
