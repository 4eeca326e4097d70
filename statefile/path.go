package statefile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/dynamic"
)

// Path leads to a value inside an object, by names and positions.
type Path []Key

// ParsePath reads a path such as `rule[0].port` or `tags["a.b"]`. The spellings `rule.0.port`
// and `tags.a.b` reach the same values in an object that has them.
func ParsePath(text string) (Path, error) {
	var path Path
	s := scanner{rest: text}
	for first := true; first || s.rest != ""; first = false {
		if strings.HasPrefix(s.rest, "[") {
			path = append(path, s.key())
			continue
		}
		if !s.take(".") && !first {
			s.fail(fmt.Sprintf("unexpected %q", s.rest))
		}
		name := s.until(func(r rune) bool { return r == '.' || r == '[' })
		if name == "" {
			s.fail("a name is missing")
		}
		path = append(path, StringKey(name))
	}
	if s.err != nil {
		return nil, fmt.Errorf("%q is not an attribute path: %w", text, s.err)
	}
	return path, nil
}

// String returns the path in the form that ParsePath reads.
func (p Path) String() string {
	var out []byte
	for i, step := range p {
		if step.kind != stringKey || !isName(step.text) || !startsIdentifier(step.text) {
			out = step.appendTo(out)
			continue
		}
		if i > 0 {
			out = append(out, '.')
		}
		out = append(out, step.text...)
	}
	return string(out)
}

// startsIdentifier reports whether HCL takes a name after a dot.
func startsIdentifier(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return first == '_' || unicode.IsLetter(first)
}

// HasPrefix reports whether p is prefix or leads inside it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// name returns a step as an object's key.
func (k Key) name() string {
	if k.kind == intKey {
		return strconv.Itoa(k.number)
	}
	return k.text
}

// position returns a step as a list's index.
func (k Key) position() (int, bool) {
	n, err := strconv.Atoi(k.name())
	return n, err == nil && n >= 0
}

// resolve spells path exactly as far as v has it, and returns the value there, if any.
func resolve(v part, path Path) (Path, jsonspan.Value) {
	exact := make(Path, 0, len(path))
	for len(path) > 0 {
		step := path[0]
		used := 1
		switch position, numeric := step.position(); {
		case v.Kind() == jsonspan.Array && numeric:
			step = IntKey(position)
			v = v.element(position)
		case isDynamic(v) && v.member(step.name()).Value == nil && v.member("value").Kind() >= jsonspan.Array:
			step = StringKey("value")
			used = 0
			v = v.member("value")
		case v.Kind() == jsonspan.Object:
			step, used, v = dottedMember(v, path)
		default:
			v = part{}
		}
		exact = append(exact, step)
		path = path[used:]
	}
	return exact, v.Value
}

// isDynamic recognises the pair in which a value of no fixed type is stored. A path need not name its "value".
func isDynamic(v part) bool {
	if v.Kind() != jsonspan.Object || v.member("type").Value == nil { // The usual case needs no count.
		return false
	}
	return dynamic.IsPair(v.countMembers(), v.member("value").Value, v.member("type").Value)
}

// dottedMember finds the key that the first steps of path spell, joining them with dots if need be.
func dottedMember(object part, path Path) (key Key, used int, value part) {
	name := ""
	for i, step := range path {
		name += step.name()
		// A scalar cannot be what a longer path goes through.
		if value := object.member(name); value.Value != nil && (i == len(path)-1 || value.Kind() >= jsonspan.Array) {
			return StringKey(name), i + 1, value
		}
		name += "."
	}
	return StringKey(path[0].name()), 1, object.member(path[0].name())
}

// setPath sets or, with an absent value, deletes at an exact path. It makes missing
// containers on the way, and never overwrites a scalar or leaves a gap in a list.
func setPath(style jsonspan.Style, v jsonspan.Value, path Path, done int, value jsonspan.Value) (jsonspan.Value, error) {
	if done == len(path) {
		return style.Format(value), nil
	}
	step := path[done]
	switch {
	case v.IsNull() && step.kind == stringKey:
		inner, err := setPath(jsonspan.Style{}, nil, path, done+1, value)
		if err != nil {
			return nil, err
		}
		return style.Format(jsonspan.Wrap(step.text, inner)), nil
	case v.Kind() == jsonspan.Object:
		inner, err := setPath(style.In(), v.Key(step.name()), path, done+1, value)
		return style.SetKey(v, step.name(), inner), err
	case (v.IsNull() || v.Kind() == jsonspan.Array) && step.kind == intKey:
		if step.number < 0 || (step.number > 0 && v.Index(step.number-1) == nil) {
			return nil, errPastEnd(path, done, len(slices.Collect(v.Elements())))
		}
		inner, err := setPath(style.In(), v.Index(step.number), path, done+1, value)
		return style.SetIndex(v, step.number, inner), err
	}
	return nil, errNoWayThrough(path, done, v.Kind())
}

func errPastEnd(path Path, done, length int) error {
	return fmt.Errorf("%s cannot be reached: the next free position of %s is %d", path, path[:done], length)
}

func errNoWayThrough(path Path, done int, kind jsonspan.Kind) error {
	return fmt.Errorf("%s cannot be reached: %s is %s", path, path[:done], kind)
}
