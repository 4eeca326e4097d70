package upgrade

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// outdated lists the objects of an older schema version. `terraform show` refuses those, and
// only their provider knows how to bring them forward.
func (u *upgrader) outdated() (objects []*statefile.Object) {
	for _, o := range u.state.Objects() {
		if t := u.types[typeOf(o)]; t != nil && o.Addr().Mode == statefile.Managed && o.SchemaVersion() < t.version {
			objects = append(objects, o)
		}
	}
	return objects
}

// migrate asks the providers, once, for the current form of each outdated object, and reports whether
// it got any. That form is not refreshed: it hides no drift, and exists for an object that is gone.
func (u *upgrader) migrate(ctx context.Context, plan *tfplan.Plan) (changed bool, err error) {
	outdated := u.outdated()
	if u.migrated != nil || len(outdated) == 0 {
		return false, nil
	}
	u.migrated = map[statefile.Ref]*statefile.Object{}
	text, err := u.Runner.Migrate(ctx, tfrun.Input{State: u.state.Text()})
	if _, planFailed := errors.AsType[*tfrun.Error](err); err != nil && (!planFailed || ctx.Err() != nil) {
		return false, err
	}
	state, _ := statefile.Parse(text) // Without it the objects stay as they are, and a note says so.
	if state == nil {
		return false, nil
	}
	moved := map[statefile.Addr]statefile.Addr{}
	for _, c := range plan.Changes {
		if c.Moves() {
			moved[c.StoredAddr] = c.Addr
		}
	}
	for _, o := range outdated {
		ref := o.Ref()
		if to, ok := moved[ref.Addr]; ok {
			ref.Addr = to
		}
		if form := state.Object(ref); form != nil && ref.Addr.Type == o.Addr().Type && form.SchemaVersion() == u.types[typeOf(o)].version {
			u.migrated[o.Ref()] = form
		}
	}
	return len(u.migrated) > 0, nil
}

func (u *upgrader) applyMigrations(e *statefile.Editor) error {
	var errs []error
	for _, o := range u.outdated() {
		if form := u.migrated[o.Ref()]; form != nil {
			errs = append(errs,
				setField(e, o.Ref(), "schema_version", jsonspan.Value(form.JSON()).Field("schema_version")),
				setTyped(e, o.Ref(), jsonspan.Value(form.Attributes())))
		}
	}
	return errors.Join(errs...)
}

func (u *upgrader) noteMigrations() {
	for _, o := range u.outdated() {
		form := u.migrated[o.Ref()]
		if form == nil {
			u.note(o.Ref(), "Left at an older schema version, since no plan gave up its migrated form; `terraform show` fails until the first apply")
			continue
		}
		u.note(o.Ref(), "Stored as the provider migrated it, from schema version %d to %d", o.SchemaVersion(), form.SchemaVersion())
		if lost := lostValues(jsonspan.Value(o.Attributes()), jsonspan.Value(form.Attributes()), u.types[typeOf(o)].shape); len(lost) > 0 {
			u.note(o.Ref(), "Dropped %s, which the provider's migration removed, emptied or renamed", strings.Join(lost, ", "))
		}
	}
}

// lostValues names the attributes that hold something before and nothing after.
func lostValues(before, after jsonspan.Value, t cty.Type) []string {
	lost := map[string]int{}
	kept := map[string]int{}
	countValues(before, t, "", lost)
	countValues(after, t, "", kept)
	maps.DeleteFunc(lost, func(path string, count int) bool { return kept[path] >= count })
	return slices.Sorted(maps.Keys(lost))
}

// countValues counts by path. A path has no indexes, and no map keys, which may be secrets.
func countValues(value jsonspan.Value, t cty.Type, path string, counts map[string]int) {
	switch {
	case isEmpty(value):
	case value.Kind() == jsonspan.Array && (t.IsCollectionType() || t.IsObjectType()):
		if t.IsCollectionType() {
			t = t.ElementType()
		}
		for element := range value.Elements() {
			countValues(element, t, path, counts)
		}
	case value.Kind() == jsonspan.Object && (t.IsMapType() || t.IsObjectType()):
		for key, member := range value.Members() {
			switch inner := strings.TrimPrefix(path+"."+key, "."); {
			case t.IsMapType():
				countValues(member, t.ElementType(), path, counts)
			case t.HasAttribute(key):
				countValues(member, t.AttributeType(key), inner, counts)
			default:
				countValues(member, cty.DynamicPseudoType, inner, counts)
			}
		}
	default:
		counts[path]++
	}
}
