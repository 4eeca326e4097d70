package op

import (
	"bytes"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Patch holds only the fields and attributes that a person changed in one object's text,
// so that it keeps what a later write has made of the others.
type Patch struct {
	Ref     statefile.Ref
	changes []fieldChange
}

// fieldChange removes the field if it has no value.
type fieldChange struct {
	path  statefile.Path
	value jsonspan.Value
}

// NewPatch checks saved text as Rewrite does, and returns how it differs from the object in state.
func NewPatch(state *statefile.State, ref statefile.Ref, saved []byte, policy secret.Policy) (Patch, []string, error) {
	patch := Patch{Ref: ref}
	result, notes, err := Rewrite{Address: ref.Addr.String(), Deposed: ref.Deposed}.Result(state, saved, policy)
	if err != nil || result == nil {
		return patch, notes, err
	}
	edited, err := state.Reparse(result)
	if err != nil {
		return patch, nil, err
	}
	before := state.Object(ref)
	after := edited.Object(ref)
	if before == nil || after == nil {
		return patch, nil, fmt.Errorf("the text no longer holds %s; forget it instead", ref)
	}
	patch.compare(nil, jsonspan.Value(before.JSON()), jsonspan.Value(after.JSON()), !before.IsFlat())
	return patch, notes, nil
}

// compare takes a flatmap as a whole, since its keys and its sizes must agree.
func (p *Patch) compare(at statefile.Path, before, after jsonspan.Value, byAttribute bool) {
	for name := range before.Members() {
		if after.Key(name) == nil {
			p.changes = append(p.changes, fieldChange{path: attr.Below(at, statefile.StringKey(name))})
		}
	}
	for name, value := range after.Members() {
		path := attr.Below(at, statefile.StringKey(name))
		old := before.Key(name)
		switch {
		case bytes.Equal(old, value):
		case byAttribute && name == "attributes" && old.Kind() == jsonspan.Object && value.Kind() == jsonspan.Object:
			p.compare(path, old, value, false)
		default:
			p.changes = append(p.changes, fieldChange{path, bytes.Clone(value)})
		}
	}
}

// Apply implements Op.
func (p Patch) Apply(d *Draft) error {
	for _, change := range p.changes {
		if err := d.Editor.SetField(p.Ref, change.path, []byte(change.value)); err != nil {
			return err
		}
	}
	return nil
}
