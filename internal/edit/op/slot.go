package op

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// slot is a place in an object's attributes, with all that is known of its type.
type slot struct {
	object  *statefile.Object
	path    statefile.Path // as stored, with the "value" step of each dynamic value
	present jsonspan.Value
	like    jsonspan.Value // present, or else a neighbour that shows the kind
	typ     cty.Type       // cty.NilType if only like tells

	mark  []markStep // the place as a sensitivity mark names it
	inSet bool       // mark stops at the set, whose elements have no path

	attribute bool  // it is named by a schema, and is no map's key or list's element
	unknown   error // set if it, or an attribute on the way, is not known

	// owner leads to the dynamic value whose type, ownerType, follows what is put here.
	// It is nil where a schema or a collection fixes the type.
	owner     statefile.Path
	ownerType cty.Type
	inDynamic bool
}

func (d *Draft) findSlot(o *statefile.Object, path statefile.Path) (*slot, error) {
	attributes := jsonspan.Value(o.Attributes())
	s := &slot{object: o, present: attributes, like: attributes, typ: storedType(d.Secrets, o)}
	for rest := o.Resolve(path); len(rest) > 0; {
		if s.typ == cty.DynamicPseudoType && s.owner == nil {
			var err error
			rest, err = s.enterDynamic(rest)
			if err != nil || len(rest) == 0 {
				return s, err
			}
		}
		step, used, err := s.nextStep(rest)
		if err != nil {
			return nil, fmt.Errorf("%s cannot be reached: %w", path, err)
		}
		s.descend(step)
		rest = rest[used:]
	}
	return s, nil
}

// enterDynamic steps into a dynamic value. The path may spell its "value" step, as show does, or not.
func (s *slot) enterDynamic(rest statefile.Path) (statefile.Path, error) {
	if rest[0] == valueStep {
		rest = rest[1:]
		if len(rest) == 0 {
			return nil, nil
		}
	}
	t, ok := dynamicType(s.present)
	if !ok {
		return nil, fmt.Errorf("%s holds no value with a type, so set it as a whole", s.path)
	}
	s.owner = s.path
	s.ownerType = t
	s.inDynamic = true
	s.path = attr.Below(s.path, valueStep)
	s.present = s.present.Key("value")
	s.typ = t
	s.like = s.present
	return s.object.Resolve(slices.Concat(s.path, rest))[len(s.path):], nil
}

// kind is the JSON that belongs in the slot, or Absent if nothing tells.
func (s *slot) kind() jsonspan.Kind {
	t := s.typ
	if declared, ok := dynamicType(s.present); ok && t == cty.DynamicPseudoType {
		t = declared
	}
	if t != cty.NilType || s.like.IsNull() {
		return kindOfType(t)
	}
	return s.like.Kind()
}

// holdsMap goes by the type. Without one, an object of strings that is no list's element is a map.
func (s *slot) holdsMap() bool {
	if s.typ != cty.NilType || len(s.path) == 0 || s.owner != nil {
		return s.typ.IsMapType()
	}
	_, element := s.path[len(s.path)-1].Int()
	if element {
		return false
	}
	return typicalItem(s.present).Kind() == jsonspan.String || len(memberNames(s.present)) == 0
}

// nextStep reads one step from the start of rest, which a key with dots can take all of.
func (s *slot) nextStep(rest statefile.Path) (step statefile.Key, used int, err error) {
	kind := s.kind()
	if _, numeric := rest[0].Int(); kind == jsonspan.Absent && numeric {
		kind = jsonspan.Array
	}
	switch kind {
	case jsonspan.Array:
		position, err := strconv.Atoi(stepText(rest[0]))
		if length := len(slices.Collect(s.present.Elements())); err != nil || position < 0 || position > length {
			return step, 0, fmt.Errorf("%s is a list whose next free position is %d", s.path, length)
		}
		return statefile.IntKey(position), 1, nil
	case jsonspan.Object, jsonspan.Absent:
		names := []string{stepText(rest[0])}
		scalars := (s.typ == cty.NilType && s.present.Key(names[0]).Kind() < jsonspan.Array) || memberType(s.typ, rest[0]).IsPrimitiveType()
		if s.holdsMap() && scalars {
			for _, step := range rest[1:] {
				names = append(names, stepText(step))
			}
		}
		return statefile.StringKey(strings.Join(names, ".")), len(names), nil
	}
	return step, 0, fmt.Errorf("%s is %s", s.path, kind)
}

func (s *slot) descend(step statefile.Key) {
	parent := *s
	name, named := step.Text()
	s.path = attr.Below(s.path, step)
	s.typ = memberType(s.typ, step)
	s.attribute = named && !parent.holdsMap()
	if position, _ := step.Int(); named {
		s.present = parent.present.Key(name)
		s.like = parent.like.Key(name)
	} else {
		s.present = parent.present.Index(position)
		s.like = nil
	}
	if s.present != nil {
		s.like = s.present
	} else if !s.attribute {
		s.like = typicalItem(parent.like)
	}
	s.inSet = s.inSet || parent.typ.IsSetType()
	if !s.inSet {
		s.mark = append(s.mark, markStep{step, s.attribute})
	}
	if parent.typ.IsCollectionType() {
		s.owner = nil
	}
	switch {
	case s.typ == cty.DynamicPseudoType && s.object.IsFlat():
		s.typ = cty.NilType
	case !s.attribute || s.typ != cty.NilType:
	case parent.typ.IsObjectType():
		s.unknown = cmp.Or(s.unknown, errNoAttribute(parent.path, name, attributeNames(parent.typ)))
	case s.like == nil:
		s.unknown = cmp.Or(s.unknown, errNoAttribute(parent.path, name, memberNames(parent.like)))
	}
	if s.typ == cty.NilType && !s.object.IsFlat() && looksDynamic(s.object, s.path, s.present) {
		s.typ = cty.DynamicPseudoType
	}
}

func stepText(step statefile.Key) string {
	if position, ok := step.Int(); ok {
		return strconv.Itoa(position)
	}
	name, _ := step.Text()
	return name
}

// errAbsent says that the slot holds nothing, and what its neighbours are called.
func (s *slot) errAbsent() error {
	last := len(s.path) - 1
	parent, _ := s.object.Attribute(s.path[:last])
	return cmp.Or(s.unknown, fmt.Errorf("%s is %w%s", s.path, statefile.ErrNotFound, nearestNames(stepText(s.path[last]), memberNames(jsonspan.Value(parent)))))
}
