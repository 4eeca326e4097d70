package revert

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// reverter takes one change's objects and outputs out of a state that has moved on.
type reverter struct {
	editor    *statefile.Editor
	past      []*statefile.State
	providers map[statefile.Addr]string // to bind again
	conflicts []error
}

func (r *reverter) note(err error) {
	if err != nil {
		r.conflicts = append(r.conflicts, err)
	}
}

func (r *reverter) objects(changes []diff.ObjectChange) {
	var moves []statefile.Move
	var removed []*statefile.Object
	for _, change := range changes {
		if change.Kind == diff.Removed {
			removed = append(removed, change.Before)
			continue
		}
		ref := change.After.Ref()
		now := r.editor.Object(ref)
		switch same := now != nil && identity.Mark(now) == identity.Mark(change.After); {
		case !same && onlyDependencies(change):
		case now == nil:
			r.note(fmt.Errorf("%s is no longer in the state", ref))
		case !same:
			r.note(fmt.Errorf("%s is another object now", ref))
		case change.Kind == diff.Added:
			r.note(r.editor.Remove(ref))
		default:
			r.attributes(change, now)
			r.fields(change, now)
			if change.Kind == diff.Moved {
				moves = append(moves, statefile.Move{From: ref, To: change.Before.Ref()})
			}
		}
	}
	r.editor.RebindProviders(func(addr statefile.Addr, provider string) string { return cmp.Or(r.providers[addr], provider) })
	r.note(r.editor.Move(moves...))
	r.restore(removed)
}

func onlyDependencies(change diff.ObjectChange) bool {
	return change.Kind == diff.Changed && len(change.Attributes) == 0 && len(change.Fields) == 1 && change.Fields[0].Path.String() == "dependencies"
}

// restore puts forgotten objects back, unless someone has adopted them again.
func (r *reverter) restore(objects []*statefile.Object) {
	if len(objects) == 0 {
		return
	}
	type realObject struct{ provider, resourceType, mark string }
	identify := func(o *statefile.Object) realObject {
		return realObject{identity.Provider(o), o.Addr().Type, identity.Mark(o)}
	}
	owners := map[realObject]*statefile.Object{}
	for _, o := range r.editor.Select(statefile.Addr{}) {
		if o.Addr().Mode == statefile.Managed && identity.Mark(o) != "" && r.isNew(o) {
			owners[identify(o)] = o
		}
	}
	for _, o := range objects {
		now := r.editor.Object(o.Ref())
		owner := owners[identify(o)]
		switch {
		case now != nil && (o.Addr().Mode == statefile.Data || (identify(now) == identify(o) && (identity.Mark(now) != "" || jsonspan.Equal(jsonspan.Value(now.Attributes()), jsonspan.Value(o.Attributes()))))):
		case owner != nil && o.Addr().Mode == statefile.Managed:
			r.note(fmt.Errorf("the object that was %s is now managed as %s", o.Ref(), owner.Ref()))
		default:
			r.note(r.editor.Add(o.Ref(), o))
		}
	}
}

// isNew reports whether an object came after the change. One that was there all along may share an ID by right.
func (r *reverter) isNew(o *statefile.Object) bool {
	for _, state := range r.past {
		if old := state.Object(o.Ref()); old != nil && identity.Mark(old) == identity.Mark(o) {
			return false
		}
	}
	return true
}

// attributes reverts whole top-level attributes, since positions inside them may have shifted.
func (r *reverter) attributes(change diff.ObjectChange, now *statefile.Object) {
	for _, path := range topLevel(change.Attributes) {
		before, _ := change.Before.Attribute(path)
		after, _ := change.After.Attribute(path)
		current, _ := now.Attribute(path)
		switch {
		case !r.stillHolds(now, path, before, after, current):
		case before == nil:
			r.note(r.editor.UnsetAttribute(now.Ref(), path))
		default:
			r.note(r.editor.SetAttribute(now.Ref(), path, before))
		}
	}
}

func (r *reverter) fields(change diff.ObjectChange, now *statefile.Object) {
	for _, path := range topLevel(change.Fields) {
		name := path.String()
		legacy := r.editor.Base().Version() < 4
		if name == "schema_version" && legacy {
			name = "meta"
			path = statefile.Path{statefile.StringKey("meta")}
		}
		field := func(o *statefile.Object) []byte { return jsonspan.Value(o.JSON()).Field(name) }
		switch name {
		case "status":
			r.note(r.editor.SetTainted(now.Ref(), change.Before.Tainted()))
		case "provider":
			if r.stillHolds(now, path, jsonspan.Quote(change.Before.Provider()), jsonspan.Quote(change.After.Provider()), jsonspan.Quote(now.Provider())) {
				r.providers[now.Ref().Addr] = change.Before.Provider()
			}
		case "dependencies":
			// Records that Terraform has rewritten since are better than ours, and follow the moves anyway.
			if !legacy && field(change.Before) != nil && jsonspan.Equal(field(change.After), field(now)) {
				r.note(r.editor.SetField(now.Ref(), path, field(change.Before)))
			}
		default:
			if r.stillHolds(now, path, field(change.Before), field(change.After), field(now)) {
				r.note(r.editor.SetField(now.Ref(), path, field(change.Before)))
			}
		}
	}
}

// stillHolds reports whether a value is as the change left it. One that is already back needs nothing.
func (r *reverter) stillHolds(o *statefile.Object, path statefile.Path, before, after, current []byte) bool {
	holds := jsonspan.Equal(current, after)
	if !holds && !jsonspan.Equal(current, before) {
		r.note(fmt.Errorf("%s of %s has been changed again", path, o.Ref()))
	}
	return holds
}

func topLevel(changes []diff.ValueChange) (paths []statefile.Path) {
	for _, change := range changes {
		paths = append(paths, change.Path[:1])
	}
	return slices.CompactFunc(paths, slices.Equal)
}

func (r *reverter) outputs(changes []diff.OutputChange) {
	current := map[string]statefile.Output{}
	for _, output := range r.editor.Base().Outputs() {
		current[output.Name] = output
	}
	holds := func(name string, output *statefile.Output) bool {
		now, stored := current[name]
		return stored == (output != nil) && (!stored || jsonspan.Equal(jsonspan.Value(now.Value), jsonspan.Value(output.Value)))
	}
	for _, change := range changes {
		switch {
		case !holds(change.Name, change.After): // An apply has computed it again.
		case change.Before == nil:
			r.note(r.editor.RemoveOutput(change.Name))
		default:
			r.note(r.editor.SetOutput(*change.Before))
		}
	}
}
