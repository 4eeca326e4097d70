package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/files"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/generate"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// converge plans the whole candidate and corrects it, until a plan needs no
// correction. That last plan is of exactly what the result holds.
func (b *batch) converge(ctx context.Context, result *Proposal) error {
	if err := errors.Join(b.fillInUnread(ctx), b.fillInKubernetes(ctx)); err != nil {
		return err
	}
	for _, o := range b.where((*object).generated) {
		o.draft = generate.New(o.schema, o.values())
		o.doubtful = true
	}
	if err := b.dropDefaults(ctx); err != nil {
		return err
	}
	for round := 1; ; round++ {
		set, err := b.filesToPlan(ctx)
		if err != nil || len(b.active()) == 0 {
			return err
		}
		b.predictDependencies()
		in, err := b.inputFor(set)
		if err != nil {
			return err
		}
		b.announce("correct", func(o *object) bool { return o.settled })
		unsettled, err := b.round(ctx, in, set)
		if err != nil && !b.Targeted {
			return WithWayRound(err)
		}
		if err != nil {
			return err
		}
		if len(unsettled) == 0 && b.fold() {
			round = 0
			continue
		}
		if len(unsettled) == 0 {
			if !b.Emit {
				result.State = in.State
			}
			result.Files = set.Files
			return nil
		}
		for _, o := range unsettled {
			// An object that only waits for another gets a round more than that one.
			o.settled = false
			if round >= b.MaxRounds && o.report.Err == nil && (!o.waiting || round > b.MaxRounds) {
				o.differs(fmt.Sprintf("it had not settled when the limit of %d rounds was reached; --max-rounds allows more", b.MaxRounds))
			}
		}
	}
}

// inputFor is the candidate, with the files that go with it.
func (b *batch) inputFor(set *files.Set) (in tfrun.Input, err error) {
	in.Files = overlayOf(set)
	if b.Targeted {
		in.Targets = addresses(b.active())
		in.NeedsTargets = true
	}
	stored := b.where(func(o *object) bool { return !b.byImportBlock(o) })
	if len(stored) == 0 {
		in.State = tfrun.StateToPlan(b.base)
		return in, nil
	}
	in.State, err = b.stateWith(members(stored))
	return in, err
}

// filesToPlan renders the blocks for the next plan. A plan starts by validating, and reads nothing if that
// fails. So validate is worth a run of its own only where the wording hides a value from it.
func (b *batch) filesToPlan(ctx context.Context) (*files.Set, error) {
	set, err := b.draftedFiles(ctx)
	hidden := b.where(func(o *object) bool { return o.doubtful && o.wording.hidesValues() })
	// A plan that a lone block fails keeps no other object waiting.
	if err == nil && len(hidden) > 0 && len(b.active()) > 1 {
		if err = b.validate(ctx); err == nil {
			set, err = b.draftedFiles(ctx)
		}
	}
	for _, o := range b.objects {
		o.doubtful = false
	}
	return set, err
}

// draftedFiles renders the blocks as they stand.
func (b *batch) draftedFiles(ctx context.Context) (*files.Set, error) {
	for _, o := range b.where((*object).generated) {
		o.fail(o.keepSecretsAtRoot())
	}
	return b.generatedFiles(ctx)
}

func overlayOf(set *files.Set) map[string][]byte {
	overlay := map[string][]byte{}
	for _, file := range set.Files {
		overlay[file.Path] = file.Content
	}
	return overlay
}

// round plans once, and returns the objects that it corrected or gave up on.
func (b *batch) round(ctx context.Context, in tfrun.Input, set *files.Set) ([]*object, error) {
	plan, err := b.plan(ctx, in)
	failure, failed := errors.AsType[*tfrun.Error](err)
	switch {
	case failed && failure.Crashed:
		return b.traceCrash(ctx, in, failure)
	case failed:
		if unfolded := b.unfoldBlamed(failure.Errors(), set); len(unfolded) > 0 {
			return unfolded, nil
		}
		if unsettled := b.repair(failure.Errors(), set); len(unsettled) > 0 {
			return unsettled, nil
		}
		return nil, b.withStrandedImports(failure)
	case err != nil:
		return nil, err
	}
	refreshed, err := b.refreshedBy(ctx, plan, in)
	if err != nil {
		return nil, err
	}
	objects := b.active()
	changes := changesOf(plan)
	b.refuseDuplicates(changes)
	if err := b.readKubernetesObjects(ctx, changes); err != nil {
		return nil, err
	}
	causes := upstreamOf(plan.JSON, indexOf(objects))
	unsettled := slices.DeleteFunc(objects, func(o *object) bool {
		o.waiting = false
		o.settled = o.report.Err == nil && b.review(o, changes[o.at.String()], refreshed, causes)
		return o.settled
	})
	if len(unsettled) > 0 {
		return unsettled, nil
	}
	unsettled, err = b.checkUpdates(ctx, plan)
	if err != nil || len(unsettled) > 0 {
		return unsettled, err
	}
	unsettled, err = b.checkUnread(ctx, in, plan)
	if err != nil || len(unsettled) > 0 {
		return unsettled, err
	}
	return b.checkDependents(plan), nil
}

// differs gives up on an object, and reports what the last plan would have changed.
func (o *object) differs(why string) {
	o.failWithDifferences(fmt.Errorf("%w: %s", report.ErrDiffers, why))
}

func (o *object) failWithDifferences(err error) {
	o.fail(err)
	o.report.Differences = o.shownDifferences()
	var names []string
	for _, d := range o.differences {
		// No line matches a mask, or a manifest that was never read.
		if o.schema.SettableAt(d.Path) && !o.isMask(d.Path, d.Before) && !o.isManifest(d) {
			names = append(names, attr.Name(d.Path[0]))
		}
	}
	if !o.generated() && len(names) > 0 {
		o.report.Suggested = generate.Suggest(o.schema, o.observed, slices.Compact(names), o.secrets.masked, o.block.JSON())
	}
}

func (o *object) shownDifferences() (shown []report.Difference) {
	replaces := slices.ContainsFunc(o.differences, func(d schema.Difference) bool { return d.Replaces })
	for _, d := range o.differences {
		if replaces && !d.Replaces && attr.Empty(d.Before) && attr.Empty(d.After) {
			continue // A new object spells "nothing" in other ways.
		}
		configured := o.secrets.show(d.Path, d.After)
		if d.Unknown {
			configured = "(known after apply)"
		}
		shown = append(shown, report.Difference{
			Path: d.Path.String(), Actual: o.secrets.show(d.Path, d.Before), Configured: configured, Replaces: d.Replaces,
		})
	}
	return shown
}
