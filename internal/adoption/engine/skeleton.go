package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/entry"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/payload"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/twin"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// buildSkeletons gets an entry for every object that import did not give one.
func (b *batch) buildSkeletons(ctx context.Context) error {
	planned := map[*object]attr.Object{}
	err := isolate(b.where(func(o *object) bool { return o.entry == nil && !o.generated() }),
		func(objects []*object) error { return b.evaluate(ctx, objects, planned) },
		func(o *object, _ *tfrun.Error, diags []tfplan.Diagnostic) {
			o.fail(fmt.Errorf("its block cannot be planned: %s", diagnosticsText(diags)))
		})
	if err != nil {
		return err
	}
	trials := map[*object]*trial{}
	for _, o := range b.where(func(o *object) bool { return o.entry == nil }) {
		o.report.Method = ModeSkeleton
		if o.generated() && len(o.assignments) == 0 && o.Like == "" {
			planned[o] = b.argumentsInID(ctx, o)
		}
		trials[o], err = b.skeleton(o, planned[o])
		o.fail(err)
	}
	if err := b.prove(ctx, trials); err != nil {
		return err
	}
	for _, o := range b.where(func(o *object) bool { return trials[o] != nil }) {
		e, err := trials[o].refreshed.entry(o.at)
		o.fail(err)
		if err == nil {
			o.take(e)
			if unread := o.unread(); len(unread) > 0 {
				o.report.Warnings = append(o.report.Warnings, unreadWarning(unread))
			}
			if name := known.Of(o.addr.Type).Unread; name != "" && o.generated() && !o.wasGiven(attr.Top(name)) {
				o.report.Warnings = append(o.report.Warnings, fmt.Sprintf("the provider cannot read its %s, and an update resets it; if the object has it, add it to the block", name))
			}
			o.fail(b.checkCovered(ctx, o))
			o.fail(o.nameUnchecked(trials[o]))
		}
	}
	return nil
}

// evaluate learns the configured arguments from the plan that would create the objects.
func (b *batch) evaluate(ctx context.Context, objects []*object, planned map[*object]attr.Object) error {
	state, err := b.stateWith(b.configuredEntries())
	if err != nil {
		return err
	}
	plan, err := b.plan(ctx, tfrun.Input{State: state, Targets: addresses(objects), NeedsTargets: b.Targeted})
	if err != nil {
		return err
	}
	changes := changesOf(plan)
	for _, o := range objects {
		change := changes[o.at.String()]
		if change == nil {
			o.fail(errNoInstance)
			continue
		}
		o.secrets.mark(attr.Marked(change.Change.AfterSensitive))
		o.secrets.learn(change.Change.After)
		planned[o], _ = attr.Clone(change.Change.After).(attr.Object)
	}
	return nil
}

// configuredEntries are the imported objects that the user's blocks can refer to.
func (b *batch) configuredEntries() []member {
	return members(b.where(func(o *object) bool { return o.entry != nil && !o.generated() }))
}

func (b *batch) skeleton(o *object, values attr.Object) (*trial, error) {
	if o.provider.Ref.Keyed {
		return nil, errors.New("a skeleton cannot be bound to one instance of a provider with for_each")
	}
	if o.ID == "" {
		return nil, errors.New("a skeleton cannot be built from an identity; give the object's ID")
	}
	if values == nil {
		values = attr.Object{}
	}
	if o.Like != "" {
		if err := b.copyShape(o, values); err != nil {
			return nil, err
		}
	}
	if o.schema.Fields["id"] != nil {
		values["id"] = o.ID
	} else {
		o.report.Warnings = append(o.report.Warnings, "the type has no id attribute, so only its arguments identify the object")
	}
	for _, a := range o.assignments {
		attr.Set(values, a.path, a.value)
	}
	o.secrets.learn(values)
	build := func(values attr.Object) member {
		return member{o.at, entry.New(o.providerAddr, o.schemaVersion, o.schema.ToState(values))}
	}
	t := &trial{skeleton: build(values), given: values}
	for _, corrupted := range o.twinsOf(values) {
		clone := attr.Clone(values)
		clone[corrupted.Name] = corrupted.Value
		o.secrets.learn(clone)
		t.add(o, corrupted, build(clone))
	}
	return t, nil
}

// twinsOf corrupts the attributes that may identify the object, and then the payloads, to see whether refresh reads them.
func (o *object) twinsOf(values attr.Object) []twin.Twin {
	names := o.identifying(values)
	twins := twin.Of(values, names)
	payloads := slices.DeleteFunc(names, func(name string) bool {
		hasTwin := slices.ContainsFunc(twins, func(t twin.Twin) bool { return t.Name == name })
		return hasTwin || !payload.Is(attr.Top(name), values[name], o.secrets.holds)
	})
	return append(twins, twin.Of(values, payloads)...)
}

// identifying lists the attributes that the provider might look the object up by, likeliest first.
func (o *object) identifying(values attr.Object) []string {
	var required, optional []string
	for _, name := range attr.Keys(values) {
		switch field := o.schema.Fields[name]; {
		case name == "id" || field == nil || field.Inherited || field.Sensitive || o.schema.Mirrors(name):
		case field.Required:
			required = append(required, name)
		default:
			optional = append(optional, name)
		}
	}
	return slices.Concat([]string{"id"}, required, optional)
}

// copyShape fills in, from a sibling, the arguments that the block leaves open.
// What identifies or unlocks the sibling is never copied.
func (b *batch) copyShape(o *object, values attr.Object) error {
	sibling, err := b.sibling(o)
	if err != nil {
		return err
	}
	e, err := entry.Of(sibling)
	if err != nil {
		return err
	}
	shape, _ := o.schema.FromState(e.Attributes()).(attr.Object)
	siblingSecrets := secrets{schema: o.schema, marks: e.Marks()}
	for _, name := range attr.Keys(shape) {
		_, decided := values[name]
		path := attr.Top(name)
		field := o.schema.Fields[name]
		if decided || !field.Settable() || field.Inherited || attr.Empty(shape[name]) {
			continue
		}
		values[name] = attr.Map(shape[name], path, func(at statefile.Path, leaf any) any {
			if siblingSecrets.holds(at, leaf) {
				return nil
			} else if leaf == shape["id"] && leaf != nil {
				return o.ID
			}
			return leaf
		})
		o.correct("state", path, "started from "+o.Like)
	}
	return nil
}

// nameUnchecked reports the arguments that refresh was not seen to read: it
// changed them neither in the skeleton nor in a twin, and found no twin missing.
func (o *object) nameUnchecked(t *trial) error {
	read := slices.Clone(o.locatedBy)
	values := o.values()
	for _, tw := range t.twins {
		e, err := t.refreshed.entry(tw.addr)
		if err != nil {
			return err
		} else if e == nil {
			continue
		}
		refreshed, _ := o.schema.FromState(e.Attributes()).(attr.Object)
		if name := tw.corrupted.Name; o.schema.Fields[name] != nil && !o.schema.Fields[name].Same(refreshed[name], tw.corrupted.Value) {
			read = append(read, name)
		}
	}
	for _, name := range attr.Keys(t.given) {
		field := o.schema.Fields[name]
		if field == nil || !field.Settable() || field.Inherited || o.schema.Mirrors(name) || slices.Contains(read, name) {
			continue
		}
		if !attr.Empty(values[name]) && field.Same(values[name], t.given[name]) {
			o.assumed = append(o.assumed, attr.Top(name))
			o.correct("unchecked", attr.Top(name), "stored as given; nothing showed that the provider compares it with the object")
		}
	}
	return nil
}

// unread names the results that only creating the object would have filled in.
func (o *object) unread() (unread []string) {
	for _, name := range attr.Keys(o.schema.Fields) {
		if field := o.schema.Fields[name]; !field.Settable() && field.Kind != schema.Object && o.entry.Attributes()[name] == nil {
			unread = append(unread, name)
		}
	}
	return unread
}

func unreadWarning(names []string) string {
	return fmt.Sprintf("refresh did not fill in %s, so references get null; --set can supply a value", strings.Join(names, ", "))
}

func errGone(o *object) error {
	if o.generated() && o.report.Method == ModeSkeleton {
		return hint.With(fmt.Errorf("%w: provider %s found nothing on refresh, and there is no block; check the ID", report.ErrNotFound, o.ref), "Give the arguments that identify the object with %s.", hint.Set)
	}
	return fmt.Errorf("%w: provider %s found nothing on refresh; check the ID and the arguments that identify the object", report.ErrNotFound, o.ref)
}
