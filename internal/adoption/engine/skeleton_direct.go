package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/importid"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// This file asks the provider directly about skeletons.

// argumentsInID reads the arguments of a skeleton that has no block out of its ID, where the format is known.
func (b *batch) argumentsInID(ctx context.Context, o *object) attr.Object {
	readings := importid.Readings(o.addr.Type, o.ID)
	if len(readings) > 1 && b.providerAtRoot(o) {
		if provider, err := b.runner.Connect(ctx, tfrun.StateToPlan(b.base), o.provider.Ref.String()); err == nil {
			readings = importid.NewFinder(provider).Existing(ctx, o.addr.Type, o.ID, readings)
		}
	}
	if len(readings) > 1 {
		o.fail(hint.With(errors.New("its ID can be split into arguments in several ways"), "Give the arguments that identify the object with %s.", hint.Set))
	}
	if len(readings) != 1 {
		return nil
	}
	values := attr.Object{}
	for name, text := range readings[0] {
		if field := o.schema.Fields[name]; field != nil {
			values[name], _ = field.Parse(text) // What does not fit stays null.
		}
	}
	return values
}

// checkCovered fails an object that stands for all of a kind, as a grant on every table does, and that some of them lack.
func (b *batch) checkCovered(ctx context.Context, o *object) error {
	values := attr.Encode(o.values())
	if known.Of(o.addr.Type).CoverOf(values) == nil {
		return nil
	}
	provider, err := b.runner.Connect(ctx, tfrun.StateToPlan(b.base), o.provider.Ref.String())
	if err != nil || !b.providerAtRoot(o) {
		o.report.Warnings = append(o.report.Warnings, "the provider reads only one of the objects that it covers, and the others could not be checked")
		return ctx.Err()
	}
	lacking, err := importid.NewFinder(provider).Uncovered(ctx, o.addr.Type, values)
	if err == nil && len(lacking) > 0 {
		return fmt.Errorf("%w: it does not hold for %s, and no plan would show that; leave it for an apply to create", report.ErrDiffers, termtext.Some(lacking, 5))
	}
	return err
}
