package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
)

// readBeforeEmitting imports the objects in the scratch copy, and fails those that an import block must not bring in.
func (b *batch) readBeforeEmitting(ctx context.Context) (err error) {
	for _, o := range b.where((*object).stateOnly) {
		o.report.Method = ModeImport
		b.judgeImport(o)
	}
	remote := b.where(func(o *object) bool { return !o.stateOnly() })
	if len(remote) == 0 {
		return nil
	}
	b.binary, err = b.runner.Binary(ctx)
	if err != nil {
		return err
	}
	for _, o := range remote {
		o.fail(b.describe(ctx, o))
	}
	for _, step := range []func(context.Context) error{b.importAll, b.recognise, b.proveImports} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	for _, o := range b.where(func(o *object) bool { return o.report.Method == ModeSkeleton }) {
		o.fail(hint.With(fmt.Errorf("%s cannot be imported", o.addr.Type), "To adopt it by a skeleton, leave out %s.", hint.Emit))
	}
	imported := b.where(func(o *object) bool { return o.entry != nil })
	if !b.AllowDuplicate {
		b.refuseStoredDuplicates(imported)
	}
	return nil
}

// refuseStoredDuplicates is refuseDuplicates by what the state holds, where no plan has read it.
func (b *batch) refuseStoredDuplicates(objects []*object) {
	known := map[ownerScope]*owners{}
	for _, o := range objects {
		if known[o.scope()] == nil {
			known[o.scope()] = b.storedOwners(o)
		}
		list := known[o.scope()]
		own := o.reading(o.entry)
		holder := list.holding(o)
		alike := list.lookAlike(o, own)
		switch {
		case holder != "":
			o.fail(errDuplicate(holder))
		case alike != "":
			o.fail(errLookAlike(alike))
		default:
			list.add(o, owner{cmp.Or(o.Address, "an earlier request for "+o.Type), own})
		}
	}
}
