package rebuild

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// A state stores a value of no fixed type beside its type, and `show -json` prints the value alone. JSON cannot tell
// a list from a set or a tuple, yet Terraform takes them for different values, and would update or replace the object.
// So the type is taken from what the configuration now gives that attribute, wherever the shown value is of that type.

// dynamicValue is one such value.
type dynamicValue struct {
	path  statefile.Path
	value any
	typ   cty.Type
	// settled means that typ is more than a guess.
	settled bool
}

// mostRounds bounds the plans. One object's type may show only once the object that it reads from needs no change.
const mostRounds = 8

func (b *builder) buildWithTypes(ctx context.Context) (*statefile.State, error) {
	for round := 0; ; round++ {
		state, err := b.build()
		if err != nil || b.Planned == nil || round == mostRounds || len(b.guessedTypes()) == 0 {
			return state, err
		}
		planned, err := b.Planned(ctx, state)
		if err != nil {
			return state, ctx.Err() // The write's own plan reports that.
		}
		changed := false
		for o := range b.dynamics {
			value, ok := planned.Value(o.ref.Addr, b.shapes[o])
			if ok && b.learnTypes(o, value) {
				changed = true
			}
		}
		if !changed {
			return state, nil
		}
	}
}

// learnTypes reports whether any of an object's types changed.
func (b *builder) learnTypes(o *object, planned cty.Value) (changed bool) {
	for _, path := range slices.Sorted(maps.Keys(b.dynamics[o])) {
		dynamic := b.dynamics[o][path]
		value := valueAt(planned, dynamic.path)
		if dynamic.settled || !value.IsWhollyKnown() || !fits(dynamic.value, spell(value.Type())) {
			continue
		}
		dynamic.settled = true
		if dynamic.typ.Equals(value.Type()) {
			continue
		}
		dynamic.typ = value.Type()
		changed = true
		// A computed copy, such as the output of terraform_data, is unknown in this plan, and the next would only repeat the guess.
		for _, other := range b.dynamics[o] {
			if !valueAt(planned, other.path).IsWhollyKnown() && attr.Equal(other.value, dynamic.value) {
				other.typ = dynamic.typ
			}
		}
	}
	return changed
}

// valueAt is unknown where there is no such value.
func valueAt(value cty.Value, path statefile.Path) cty.Value {
	for _, step := range path {
		name, named := step.Text()
		var next cty.PathStep = cty.IndexStep{Key: cty.NumberIntVal(int64(attr.Index(step)))}
		if named && value.Type().IsObjectType() {
			next = cty.GetAttrStep{Name: name}
		} else if named {
			next = cty.IndexStep{Key: cty.StringVal(name)}
		}
		var err error
		value, err = next.Apply(value)
		if err != nil {
			return cty.DynamicVal
		}
	}
	return value
}

// guessedTypes names the values of managed objects whose types are still guesses. A plan reads data sources afresh.
func (b *builder) guessedTypes() (names []string) {
	for _, o := range b.shown.objects {
		for _, path := range slices.Sorted(maps.Keys(b.dynamics[o])) {
			if !b.dynamics[o][path].settled && o.ref.Addr.Mode == statefile.Managed && o.Deposed == "" {
				names = append(names, o.Address+"."+path)
			}
		}
	}
	return names
}

// typed returns a shown value of type t as a state stores it.
func (b *builder) typed(o *object, at statefile.Path, value any, t cty.Type) any {
	if !t.HasDynamicTypes() {
		return value
	}
	if t == cty.DynamicPseudoType {
		dynamic := b.dynamicAt(o, at, value)
		if dynamic.typ == cty.DynamicPseudoType {
			return nil
		}
		return attr.Object{"value": value, "type": spell(dynamic.typ)}
	}
	member := func(step statefile.Key, inner any) any {
		innerType, known := typeBelow(t, step)
		if !known {
			return inner
		}
		return b.typed(o, attr.Below(at, step), inner, innerType)
	}
	switch value := value.(type) {
	case attr.Object:
		stored := attr.Object{}
		for name, inner := range value {
			stored[name] = member(statefile.StringKey(name), inner)
		}
		return stored
	case []any:
		stored := make([]any, len(value))
		for i, inner := range value {
			stored[i] = member(statefile.IntKey(i), inner)
		}
		return stored
	}
	return value
}

func (b *builder) dynamicAt(o *object, path statefile.Path, value any) *dynamicValue {
	if b.dynamics[o] == nil {
		b.dynamics[o] = map[string]*dynamicValue{}
	}
	if b.dynamics[o][path.String()] == nil {
		// A null may have had a type too.
		isPlain := value != nil && !attr.IsContainer(value)
		b.dynamics[o][path.String()] = &dynamicValue{path: path, value: value, typ: impliedType(value), settled: isPlain}
	}
	return b.dynamics[o][path.String()]
}

// typeAt is the type of a value in an object that has been through typed.
func (b *builder) typeAt(o *object, path statefile.Path) cty.Type {
	t := b.shapes[o]
	for i, step := range path {
		t, _ = typeBelow(t, step)
		if dynamic := b.dynamics[o][path[:i+1].String()]; dynamic != nil {
			t = dynamic.typ
		}
	}
	return t
}

func typeBelow(t cty.Type, step statefile.Key) (inner cty.Type, known bool) {
	name, named := step.Text()
	switch {
	case t.IsCollectionType():
		return t.ElementType(), true
	case named && t.IsObjectType() && t.HasAttribute(name):
		return t.AttributeType(name), true
	case !named && t.IsTupleType() && attr.Index(step) < t.Length():
		return t.TupleElementType(attr.Index(step)), true
	}
	return cty.DynamicPseudoType, false
}

// impliedType is the type that jsondecode would give.
func impliedType(value any) cty.Type {
	t, _ := ctyjson.ImpliedType(attr.Encode(value)) // It fails only on what is not JSON.
	return t
}

func spell(t cty.Type) json.RawMessage {
	text, _ := ctyjson.MarshalType(t) // It fails only on capsules, which no provider has.
	return text
}

// fits reports that a value is of the type that a state would spell so, with nothing converted, dropped or reordered.
func fits(value any, spelled json.RawMessage) bool {
	t, ok := attr.ParseType(spelled)
	if !ok {
		return false
	}
	decoded, err := ctyjson.Unmarshal(attr.Encode(value), t)
	if err != nil {
		return false
	}
	encoded, err := ctyjson.Marshal(decoded, t)
	return err == nil && attr.Equal(attr.Decoded(encoded), value)
}
