package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/twin"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// trial is a skeleton and its corrupted twins. The twins have no blocks, so
// Terraform refreshes them alongside the skeleton, all in one run.
type trial struct {
	skeleton  member
	given     attr.Object // the skeleton's values; nil with Terraform 0.11
	twins     []trialTwin
	waiting   []trialTwin // to be tried one at a time, since together they fail
	refreshed *snapshot
}

type trialTwin struct {
	member
	corrupted twin.Twin
}

func (t *trial) add(o *object, corrupted twin.Twin, m member) {
	m.addr = o.at.Resource()
	m.addr.Name = fmt.Sprintf("%stwin_%d", o.scratchName(), len(t.twins))
	t.twins = append(t.twins, trialTwin{m, corrupted})
}

// prove refreshes the skeletons, and gives each a verdict.
func (b *batch) prove(ctx context.Context, trials map[*object]*trial) error {
	// A failed run proves nothing about the others in it, so they run again without the twin at fault.
	for {
		pending := b.where(func(o *object) bool { return trials[o] != nil && trials[o].refreshed == nil })
		if len(pending) == 0 {
			return nil
		}
		err := isolate(pending, func(objects []*object) error { return b.refreshTrials(ctx, objects, trials) },
			func(o *object, _ *tfrun.Error, diags []tfplan.Diagnostic) { trials[o].failed(o, diags) })
		if err != nil {
			return err
		}
	}
}

func (b *batch) refreshTrials(ctx context.Context, objects []*object, trials map[*object]*trial) (err error) {
	b.announce("skeleton", func(o *object) bool { return trials[o] == nil || trials[o].refreshed != nil })
	in := tfrun.Input{NeedsTargets: b.Targeted}
	var all []member
	for _, o := range objects {
		all = append(all, trials[o].skeleton)
		for _, t := range trials[o].twins {
			all = append(all, t.member)
		}
	}
	for _, m := range all {
		in.Targets = append(in.Targets, m.addr.String())
	}
	if b.binary.Legacy() {
		in.Targets = nil // The targets of 0.11 do not reach an object without a block.
	}
	if in.State, err = b.stateWith(append(b.configuredEntries(), all...)); err != nil {
		return err
	}
	refreshed, err := b.refresh(ctx, in)
	if err != nil {
		return err
	}
	for _, o := range objects {
		trials[o].refreshed = refreshed
		o.fail(b.judge(o, trials[o]))
	}
	return nil
}

// failed takes the twins that a failed refresh names out of the trial.
func (t *trial) failed(o *object, diags []tfplan.Diagnostic) {
	before := len(t.twins)
	t.twins = slices.DeleteFunc(t.twins, func(tw trialTwin) bool {
		own := slices.DeleteFunc(slices.Clone(diags), func(d tfplan.Diagnostic) bool { return !strings.Contains(d.String(), tw.addr.Name) })
		if errtext.ObjectAbsent(diagnosticsText(own)) {
			o.locatedBy = append(o.locatedBy, tw.corrupted.Name)
		}
		return len(own) > 0 || tw.corrupted.QuotedIn(diagnosticsText(diags))
	})
	ofSkeleton := slices.ContainsFunc(diags, func(d tfplan.Diagnostic) bool { return d.Address == o.at.String() })
	switch text := diagnosticsText(diags); {
	case len(t.twins) < before:
	case before > 1 && !ofSkeleton: // Nothing says which twin it was.
		t.waiting = t.twins[1:]
		t.twins = t.twins[:1]
	case before == 1 && !ofSkeleton:
		t.nextTwin()
	case errtext.ObjectAbsent(text):
		o.fail(fmt.Errorf("%w: %s", report.ErrNotFound, text))
	default:
		o.fail(hint.With(errors.New("the provider could not read the skeleton: "+text), "%s can supply what it needs.", hint.Set))
	}
}

func (t *trial) nextTwin() {
	n := min(1, len(t.waiting))
	t.twins = t.waiting[:n]
	t.waiting = t.waiting[n:]
	t.refreshed = nil
}

func (b *batch) judge(o *object, t *trial) error {
	if !isManaged(t.refreshed.State, o.at) {
		return errGone(o)
	}
	for _, tw := range t.twins {
		if !isManaged(t.refreshed.State, tw.addr) {
			o.locatedBy = append(o.locatedBy, tw.corrupted.Name)
		}
	}
	if len(o.locatedBy) == 0 && len(t.waiting) > 0 {
		t.nextTwin()
		return nil
	}
	o.report.Verified = len(o.locatedBy) > 0
	if !o.report.Verified {
		o.report.Proof = "cannot confirm that it exists: the provider did not report a made-up one as missing"
		if b.AllowUnverified {
			return nil
		}
		return errUnverified(o.report.Proof)
	}
	o.report.Proof = "refresh found it, and found nothing under a made-up " + strings.Join(o.locatedBy, " or ") +
		"; that shows that it exists, not that every argument matches"
	if !slices.Contains(o.locatedBy, "id") {
		o.report.Warnings = append(o.report.Warnings, "nothing showed that the provider checks the ID, which is stored as given")
	}
	return nil
}
