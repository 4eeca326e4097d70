package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/adopt/internal/files"
	"github.com/tfsurgeon/tfsurgeon/adopt/internal/generate"
	"github.com/tfsurgeon/tfsurgeon/adopt/internal/report"
	"github.com/tfsurgeon/tfsurgeon/internal/hcledit"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
)

// converge plans the whole candidate and corrects it, until a plan needs no
// correction. That last plan is of exactly what the result holds.
func (b *batch) converge(ctx context.Context, result *Result) error {
	for _, o := range b.where((*object).generated) {
		o.draft = generate.New(o.schema, o.values())
	}
	for round := 1; ; round++ {
		for _, o := range b.where((*object).generated) {
			o.fail(o.keepSecretsAtRoot())
		}
		if len(b.active()) == 0 {
			return nil
		}
		state, set, err := b.candidate()
		if err != nil {
			return err
		}
		unsettled, err := b.round(ctx, state, set)
		if err != nil {
			return err
		}
		if len(unsettled) == 0 {
			result.State, result.Files = state, set.Files
			return nil
		}
		for _, o := range unsettled {
			if round >= b.MaxRounds && o.report.Err == nil {
				o.differs(fmt.Sprintf("it had not settled when the limit of %d rounds was reached; --max-rounds allows more", round))
			}
		}
	}
}

func (b *batch) candidate() ([]byte, *files.Set, error) {
	set, err := b.generatedFiles()
	if err != nil {
		return nil, nil, err
	}
	state, err := b.stateWith(members(b.active()))
	return state, set, err
}

// round plans once, and returns the objects that it corrected or gave up on.
func (b *batch) round(ctx context.Context, state []byte, set *files.Set) ([]*object, error) {
	in := tfrun.Input{State: state, Files: map[string][]byte{}}
	for _, file := range set.Files {
		in.Files[file.Path] = file.Content
	}
	plan, err := b.plan(ctx, in)
	if failure, failed := errors.AsType[*tfrun.Error](err); failed {
		return b.repair(failure, set)
	} else if err != nil {
		return nil, err
	}
	refreshed, err := b.refreshedBy(ctx, plan, in)
	if err != nil {
		return nil, err
	}
	objects, changes := b.active(), changesOf(plan)
	b.refuseDuplicates(changes)
	unsettled := slices.DeleteFunc(objects, func(o *object) bool {
		return o.report.Err == nil && b.review(o, changes[o.at.String()], refreshed)
	})
	if len(unsettled) > 0 {
		return unsettled, nil
	}
	return b.checkDependents(plan), nil
}

// repair answers a failed plan. Planning validates first, so no separate run is needed for that.
func (b *batch) repair(failure *tfrun.Error, set *files.Set) ([]*object, error) {
	blamed, complaints := map[*object][]tfrun.Diagnostic{}, map[*object][]generate.Complaint{}
	locate := b.draftLocator(set)
	for _, d := range failure.Errors() {
		o, place := locate(d)
		if o != nil {
			complaints[o] = append(complaints[o], generate.Complaint{Place: place, Text: d.Summary + "\n" + d.Detail})
		} else if named := b.where(func(o *object) bool { return o.namedBy(d) }); len(named) > 0 {
			o = named[0]
		}
		blamed[o] = append(blamed[o], d)
	}
	unsettled := b.where(func(o *object) bool { return blamed[o] != nil })
	if len(unsettled) == 0 {
		return nil, failure
	}
	for _, o := range unsettled {
		if (o.draft == nil || !o.draft.Repair(complaints[o])) && !o.revertWritten() {
			o.fail(fmt.Errorf("it cannot be planned: %s", diagnosticsText(blamed[o])))
		}
	}
	return unsettled, nil
}

// draftLocator finds the generated block, and the place in it, that a diagnostic points to.
func (b *batch) draftLocator(set *files.Set) func(tfrun.Diagnostic) (*object, hcledit.Place) {
	type block struct{ file, resource string }
	owners, locators := map[block]*object{}, map[string]hcledit.Locator{}
	for _, o := range b.where((*object).generated) {
		file := filepath.ToSlash(b.draftFile(o, b.File))
		owners[block{file, resourceKey(o.at)}] = o
		if _, parsed := locators[file]; !parsed {
			locators[file] = hcledit.NewLocator(set.Content(file))
		}
	}
	return func(d tfrun.Diagnostic) (*object, hcledit.Place) {
		if d.Range == nil {
			return nil, hcledit.Place{}
		}
		place, _ := locators[d.Range.Filename].At(d.Range.Start.Line)
		return owners[block{d.Range.Filename, place.Resource}], place
	}
}

// differs gives up on an object, and reports what the last plan would have changed.
func (o *object) differs(why string) {
	o.fail(fmt.Errorf("%w: %s", report.ErrDiffers, why))
	var names []string
	for _, d := range o.differences {
		configured := o.secrets.show(d.Path, d.After)
		if d.Unknown {
			configured = "(known after apply)"
		}
		o.report.Differences = append(o.report.Differences, report.Difference{
			Path: d.Path.String(), Actual: o.secrets.show(d.Path, d.Before), Configured: configured, Replaces: d.Replaces,
		})
		if o.schema.SettableAt(d.Path) {
			names = append(names, d.Path[0].Key)
		}
	}
	if !o.generated() && len(names) > 0 {
		o.report.Suggested = generate.Suggest(o.schema, o.observed, slices.Compact(names), o.secrets.masked, o.block.JSON())
	}
}
