package op

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Converter turns stored objects into those of another type.
type Converter interface {
	// Lacks reports that the provider is known to have no such type.
	Lacks(o *statefile.Object, to statefile.Addr) bool
	Convert(o *statefile.Object, to statefile.Addr) (Conversion, error)
}

// Conversion is what changes in an object's record along with its type.
type Conversion struct {
	Provider string
	// Fields are those of the record, such as "attributes". A nil value removes one.
	Fields map[string]json.RawMessage
	// How ends the sentence "A became B: …".
	How string
}

func changesType(move statefile.Move) bool { return move.From.Addr.Type != move.To.Addr.Type }

// ChangesType reports whether any object would get another type.
func (m Move) ChangesType(d *Draft) bool {
	moves, _, _ := m.Resolve(d) // Apply reports what is wrong.
	return slices.ContainsFunc(moves, changesType)
}

// withKnownTypes leaves alone what a pattern would give a type that does not exist, so that one pattern serves a whole provider.
func (m Move) withKnownTypes(d *Draft, moves []statefile.Move, relocations []tfconfig.Relocation) ([]statefile.Move, []tfconfig.Relocation) {
	byName := slices.ContainsFunc(m.Pairs, func(p Pair) bool { return !strings.Contains(p.From, "*") })
	if byName || d.Converter == nil {
		return moves, relocations
	}
	skipped := map[string]bool{}
	known := slices.DeleteFunc(slices.Clone(moves), func(move statefile.Move) bool {
		lacking := changesType(move) && d.Converter.Lacks(d.Editor.Object(move.From), move.To.Addr)
		if lacking {
			skipped[move.From.Addr.Type] = true
		}
		return lacking
	})
	if len(known) == 0 || len(skipped) == 0 {
		return moves, relocations
	}
	d.note("Left alone, since the provider lacks the type that the pattern gives them: %s.", termtext.Some(slices.Sorted(maps.Keys(skipped)), mostListed))
	return known, slices.DeleteFunc(relocations, func(r tfconfig.Relocation) bool { return skipped[r.From.Type] })
}

// retype makes moves of which some change the type.
func (d *Draft) retype(moves []statefile.Move) error {
	if d.Editor.Base().Version() < 4 {
		return errors.New("a type can be changed only in a state of format version 4; run `tfsurgeon upgrade` first")
	}
	originals := make([]*statefile.Object, len(moves))
	for i, move := range moves {
		originals[i] = d.Editor.Object(move.From)
	}
	if err := d.Editor.Retype(moves...); err != nil {
		return err
	}
	var all problems
	doomed := map[statefile.Ref]bool{}
	for i, move := range moves {
		doomed[move.To] = changesType(move) && (originals[i].Tainted() || move.To.Deposed != "")
		if changesType(move) && move.To.Addr.Mode == statefile.Managed && !all.full() {
			all.add(d.convert(originals[i], move.To))
		}
	}
	// What holds a value that the new type calls sensitive is marked so at the next apply.
	d.expect(func(c tfplan.Change) bool { return c.Kind == tfplan.KindSensitivityOnly })
	// A tainted or deposed object goes under any type.
	d.expect(func(c tfplan.Change) bool {
		return doomed[c.StoredRef()] && (c.Kind == tfplan.KindReplace || c.Kind == tfplan.KindDestroy) && c.Reason != "delete_because_no_resource_config"
	})
	return all.err()
}

func (d *Draft) convert(original *statefile.Object, at statefile.Ref) error {
	types := original.Addr().Type + " became " + at.Addr.Type
	if d.Converter == nil {
		d.noteOnce("%s: the attributes were kept as they are, since no schema is at hand.", types)
		return nil
	}
	conversion, err := d.Converter.Convert(original, at.Addr)
	if err != nil {
		return fmt.Errorf("%s cannot become %s: %w", original.Ref(), at, err)
	}
	errs := []error{d.Editor.SetProvider(at, conversion.Provider)}
	for _, name := range slices.Sorted(maps.Keys(conversion.Fields)) {
		value := conversion.Fields[name]
		if value != nil || hasField(original, name) {
			errs = append(errs, d.Editor.SetField(at, attr.Top(name), value))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	if identity.Generated(original) && identity.Value(original) != identity.Value(d.Editor.Object(at)) {
		return fmt.Errorf("%s cannot become %s, which would not keep its generated value", original.Ref(), at)
	}
	d.noteOnce("%s: %s.", types, conversion.How)
	return nil
}

func hasField(o *statefile.Object, name string) bool {
	return jsonspan.Value(o.JSON()).Field(name) != nil
}
