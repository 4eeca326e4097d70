package upgrade

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/tfschema"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/flatmap"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

type typeKey struct{ source, name string }

func typeOf(o *statefile.Object) typeKey {
	address, _ := provideraddr.Stored(o.Provider(), o.Addr().Type)
	return typeKey{address.Source(), o.Addr().Type}
}

// resourceType is a type as today's provider has it.
type resourceType struct {
	version uint64
	shape   cty.Type
}

// fitSchemas types each object that is at its provider's schema version. An older one stays flat and
// whole for migrate: the provider's oldest migrations run only on that form, and may need any attribute.
func (u *upgrader) fitSchemas(ctx context.Context, e *statefile.Editor) error {
	var removed []string
	for _, o := range u.state.Objects() {
		if o.Addr().Mode != statefile.Managed {
			continue
		}
		t, err := u.resourceType(ctx, typeOf(o))
		if _, gone := errors.AsType[*tfrun.TypeNotFoundError](err); gone {
			removed = append(removed, fmt.Sprintf("  %s: %v", o.Addr().Resource(), err))
			continue
		}
		if err == nil && t != nil {
			err = u.fit(e, o, t)
		}
		if err != nil {
			return err
		}
	}
	if len(removed) > 0 {
		return fmt.Errorf("the state holds types that their providers no longer have:\n%s\n"+
			"Pin a provider version that has them, or forget them with `tfsurgeon rm --verify=off ADDR`, and upgrade again", strings.Join(slices.Compact(removed), "\n"))
	}
	return nil
}

// resourceType is nil for a provider that the configuration does not require.
func (u *upgrader) resourceType(ctx context.Context, key typeKey) (*resourceType, error) {
	if t, known := u.types[key]; known {
		return t, nil
	}
	schema, err := u.Runner.Schema(ctx, key.source, key.name)
	if _, absent := errors.AsType[*tfrun.ProviderNotFoundError](err); absent {
		u.types[key] = nil
	} else if err != nil {
		return nil, err
	} else {
		u.types[key] = &resourceType{schema.Version, tfschema.Type(schema.Block)}
	}
	return u.types[key], nil
}

func (u *upgrader) fit(e *statefile.Editor, o *statefile.Object, t *resourceType) error {
	attributes := jsonspan.Value(o.Attributes())
	if o.IsFlat() {
		stored := flatmap.Read(jsonspan.Value(o.JSON()).Field("attributes_flat"))
		tree := flatmap.Parse(stored)
		tree.Fit(t.shapeAt)
		flat := tree.Flatten()
		if o.SchemaVersion() != t.version {
			if maps.Equal(flat, stored) {
				return nil
			}
			u.note(o.Ref(), "Respelled lists and maps that the provider would have read as empty")
			return setField(e, o.Ref(), "attributes_flat", flatmap.Stored(flat))
		}
		attributes = flatmap.Parse(flat).JSON()
	} else if o.SchemaVersion() != t.version {
		return nil
	}
	var dropped []string
	fitted := conform(attributes, t.shape, "", &dropped)
	slices.Sort(dropped)
	if len(dropped) > 0 {
		u.note(o.Ref(), "Dropped %s, which the provider no longer has", strings.Join(slices.Compact(dropped), ", "))
	}
	if !o.IsFlat() && jsonspan.Equal(fitted, attributes) {
		return nil
	}
	return setTyped(e, o.Ref(), fitted)
}

func setField(e *statefile.Editor, ref statefile.Ref, name string, value jsonspan.Value) error {
	if value == nil && jsonspan.Value(e.Object(ref).JSON()).Field(name) == nil {
		return nil
	}
	return e.SetField(ref, statefile.Path{statefile.StringKey(name)}, json.RawMessage(value))
}

func setTyped(e *statefile.Editor, ref statefile.Ref, attributes jsonspan.Value) error {
	return errors.Join(setField(e, ref, "attributes", attributes), setField(e, ref, "attributes_flat", nil))
}

// expandRefused expands the flat objects of each type whose provider reads no flatmap.
func (u *upgrader) expandRefused(e *statefile.Editor, planErr error) error {
	failure, ok := errors.AsType[*tfrun.Error](planErr)
	if !ok {
		return nil
	}
	refusing := map[string]bool{}
	for _, d := range slices.Concat(failure.Errors(), failure.Logged) {
		if addr, err := statefile.ParseAddr(d.Address); err == nil && errtext.RefusesFlatmap(d.Summary+d.Detail) {
			refusing[addr.Type] = true
		}
	}
	for _, o := range u.state.Objects() {
		if o.IsFlat() && refusing[o.Addr().Type] {
			u.note(o.Ref(), "Expanded the attributes, since the provider refuses the flat form")
			if err := setTyped(e, o.Ref(), jsonspan.Value(o.Attributes())); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *resourceType) shapeAt(names []string) flatmap.Shape {
	at := t.shape
	for _, name := range names {
		if at.IsCollectionType() {
			at = at.ElementType()
		}
		if !at.IsObjectType() || !at.HasAttribute(name) {
			return flatmap.Unknown
		}
		at = at.AttributeType(name)
	}
	switch {
	case at.IsListType():
		return flatmap.List
	case at.IsMapType():
		return flatmap.Map
	}
	return flatmap.Unknown
}
