package op

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Place is a path in each object that an address or a pattern selects.
type Place struct {
	Address string
	// Deposed chooses the deposed object with this key instead of the current one.
	Deposed string
	Path    string
}

// Reading says how a Literal's text is taken.
type Reading int

// The readings.
const (
	ByType Reading = iota // a string stands as it is, and any other type is JSON
	AsString
	AsJSON
)

// Literal is a value as the user gave it. No error quotes it.
type Literal struct {
	Text    string
	Reading Reading
}

// Set sets an attribute, or a value inside one.
type Set struct {
	Place
	Value Literal
	// Add allows an attribute that the schema, or without one the object, does not have.
	Add bool
}

// Unset makes an attribute null. It removes one that the schema lacks, a map's key or a list's element.
type Unset struct {
	Place
	// Remove takes an attribute out instead of making it null.
	Remove bool
}

// objects returns what the place selects.
func (p Place) objects(d *Draft) ([]*statefile.Object, error) {
	objects, err := d.findAll([]string{p.Address})
	if err != nil {
		return nil, err
	}
	return withDeposedKey(objects, p.Address, p.Deposed)
}

// withDeposedKey picks the objects with a deposed key, or with "" the current ones.
func withDeposedKey(objects []*statefile.Object, address, key string) ([]*statefile.Object, error) {
	chosen := slices.DeleteFunc(slices.Clone(objects), func(o *statefile.Object) bool { return o.Ref().Deposed != key })
	if len(chosen) == 0 {
		return nil, errNoSuchDeposed(address, key, objects)
	}
	return chosen, nil
}

// each edits every selected object, and reports all that fail.
func (p Place) each(d *Draft, edit func(*statefile.Object, statefile.Path) error) error {
	path, err := statefile.ParsePath(p.Path)
	if err != nil {
		return err
	}
	objects, err := p.objects(d)
	if err != nil {
		return err
	}
	var all problems
	for _, o := range objects {
		if err := edit(o, path); err != nil {
			all.add(fmt.Errorf("%s: %w", o.Ref(), err))
		}
		if all.full() {
			break
		}
	}
	return all.err()
}

var errNoLegacyID = errors.New("before format version 4 an object with no id counts as gone; to forget it, use rm")

func (p Place) eachSlot(d *Draft, edit func(*slot) error) error {
	return p.each(d, func(o *statefile.Object, path statefile.Path) error {
		s, err := d.findSlot(o, path)
		if err != nil {
			return err
		}
		if err := edit(s); err != nil {
			return err
		}
		if d.Editor.Base().Version() < 4 && o.ID() != "" && d.Editor.Object(o.Ref()).ID() == "" {
			return errNoLegacyID
		}
		return d.followEdit(o, s.path)
	})
}

// read makes JSON of the text, for a place that holds kind. In a flatmap all scalars are alike.
func (l Literal) read(kind jsonspan.Kind, flat bool) (jsonspan.Value, error) {
	if !utf8.ValidString(l.Text) {
		return nil, errors.New("the value is not UTF-8 text")
	}
	if l.Reading == AsString || (l.Reading == ByType && kind == jsonspan.String) {
		return jsonspan.Quote(l.Text), nil
	}
	value, err := jsonspan.Parse([]byte(l.Text))
	if l.Reading == ByType && kind == jsonspan.Absent {
		if (err != nil && !startsLikeContainer(l.Text)) || (err == nil && flat && value.Kind() < jsonspan.Array) {
			return jsonspan.Quote(l.Text), nil
		}
		return nil, hint.With(errors.New("nothing gives the value's type, and it could be JSON or a string"), "Pass %s or %s.", hint.AsJSON, hint.AsString)
	}
	if syntax, ok := errors.AsType[*jsonspan.SyntaxError](err); ok {
		wanted := "JSON"
		if l.Reading == ByType {
			wanted = kind.String() + " in JSON"
		}
		return nil, fmt.Errorf("the value must be %s, and stops being JSON at line %d, column %d", wanted, syntax.Line, syntax.Column)
	}
	if err != nil {
		return nil, err
	}
	return value, refuseDuplicateKeys([]byte(l.Text))
}

func startsLikeContainer(text string) bool { return text != "" && (text[0] == '{' || text[0] == '[') }

// Apply implements Op.
func (set Set) Apply(d *Draft) error {
	return set.eachSlot(d, func(s *slot) error {
		if s.unknown != nil && !set.Add {
			return offerAdd(s.unknown)
		}
		value, err := set.Value.read(s.kind(), s.object.IsFlat())
		if err != nil {
			return err
		}
		if storedType(d.Secrets, s.object) == cty.NilType {
			d.noteOnce("No schema for version %d of %s is at hand, so the value was checked only against what is stored.", s.object.SchemaVersion(), s.object.Addr().Type)
		}
		return d.fill(s, value)
	})
}

func (d *Draft) fill(s *slot, value jsonspan.Value) (err error) {
	switch {
	case s.owner != nil:
		err = d.retypeOwner(s, typeFor(value, s.typ))
	case s.typ == cty.DynamicPseudoType && !value.IsNull():
		present, _ := dynamicType(s.present)
		value, err = asDynamic(value, present, s.path)
	case s.typ != cty.NilType:
		value, err = conform(value, s.typ, s.path, false)
	default:
		err = resemble(value, s.like, s.path, s.object.IsFlat())
	}
	if err != nil {
		return err
	}
	if s.unknown != nil && s.owner == nil && s.inDynamic {
		return fmt.Errorf("%w, and all the elements of its collection must have one type", s.unknown)
	}
	return d.Editor.SetAttribute(s.object.Ref(), s.path, []byte(value))
}

func (d *Draft) retypeOwner(s *slot, leaf cty.Type) error {
	text, err := ctyjson.MarshalType(retype(s.ownerType, s.path[len(s.owner)+1:], leaf))
	if err != nil {
		return err
	}
	return d.Editor.SetAttribute(s.object.Ref(), attr.Below(s.owner, typeStep), text)
}

// Apply implements Op.
func (u Unset) Apply(d *Draft) error {
	return u.eachSlot(d, func(s *slot) error {
		ref := s.object.Ref()
		nullable := s.attribute && s.unknown == nil && s.owner == nil
		switch {
		case s.present == nil && nullable && s.typ != cty.NilType:
			return nil // Terraform reads it as null already.
		case s.present == nil:
			return s.errAbsent()
		case nullable && !u.Remove && !s.object.IsFlat():
			return errors.Join(d.Editor.SetAttribute(ref, s.path, []byte("null")), d.dropMarks(s, false))
		case s.owner != nil:
			if err := d.retypeOwner(s, cty.NilType); err != nil {
				return err
			}
		}
		return errors.Join(d.Editor.UnsetAttribute(ref, s.path), d.dropMarks(s, true))
	})
}

func offerAdd(err error) error { return hint.With(err, "%s adds it.", hint.Add) }
