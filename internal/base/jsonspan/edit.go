package jsonspan

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// The methods below edit one container that has style s. The value they are given must
// already be laid out for its place; an absent value deletes.

// SetKey sets a member by its exact key. A new one goes where sorted keys would have it.
func (s Style) SetKey(object Value, key string, value Value) Value {
	return s.SetKeys(object, map[string]Value{key: value})
}

// SetKeys is SetKey for many members, in one pass.
func (s Style) SetKeys(object Value, values map[string]Value) Value {
	if len(values) == 0 {
		return object
	}
	if object.Kind() != Object {
		object = Value("{}")
	}
	list := Split(object)
	// Of two equal keys, the last counts.
	places := make(map[string]int, len(values))
	for i, key := range list.keys {
		if values[key] != nil {
			places[key] = i
		}
	}
	var fresh []string
	for key, value := range values {
		if _, stored := places[key]; value != nil && !stored {
			fresh = append(fresh, key)
		}
	}
	slices.Sort(fresh)

	var pieces []Piece
	add := func(key string) { pieces = append(pieces, Piece{Text: s.Member(key, values[key]), Origin: New}) }
	for i, key := range list.keys {
		value, edited := values[key]
		// Every duplicate goes, or an earlier one would come back to life.
		if edited && value == nil {
			continue
		}
		for len(fresh) > 0 && fresh[0] < key {
			add(fresh[0])
			fresh = fresh[1:]
		}
		if edited && places[key] == i {
			pieces = append(pieces, list.WithValue(i, value))
		} else {
			pieces = append(pieces, list.Piece(i))
		}
	}
	for _, key := range fresh {
		add(key)
	}
	return list.Rebuild(pieces, s).Join()
}

// SetField sets a member by its name in any letter case. A new one goes
// before the first that order lists after it, and otherwise last.
func (s Style) SetField(object Value, name string, value Value, order []string) Value {
	if object.Kind() != Object {
		object = Value("{}")
	}
	list := Split(object)
	pieces := list.Pieces()
	if value == nil {
		// All of them, or an earlier duplicate would come back to life.
		pieces = slices.DeleteFunc(pieces, func(p Piece) bool { return strings.EqualFold(list.keys[p.Origin], name) })
		return list.Rebuild(pieces, s).Join()
	}
	for i, stored := range slices.Backward(list.keys) {
		if strings.EqualFold(stored, name) {
			return Splice(object, Patch{list.ValueSpan(i), Rope{value}})
		}
	}
	var later []string
	if i := slices.Index(order, name); i >= 0 {
		later = order[i+1:]
	}
	place := slices.IndexFunc(list.keys, func(stored string) bool { return slices.Contains(later, strings.ToLower(stored)) })
	if place < 0 {
		place = len(pieces)
	}
	return list.Rebuild(slices.Insert(pieces, place, Piece{Text: s.Member(name, value), Origin: New}), s).Join()
}

// SetIndex sets an element. An index past the end appends.
func (s Style) SetIndex(array Value, i int, value Value) Value {
	if array.Kind() != Array {
		array = Value("[]")
	}
	list := Split(array)
	pieces := list.Pieces()
	switch exists := i < len(pieces); {
	case exists && value == nil:
		pieces = slices.Delete(pieces, i, i+1)
	case exists:
		pieces[i].Text = value
	case value != nil:
		pieces = append(pieces, Piece{Text: value, Origin: New})
	}
	return list.Rebuild(pieces, s).Join()
}

// Wrap makes a compact object that holds value under key.
func Wrap(key string, value Value) Value {
	// The colon makes a number a key, and the escapes make every other character plain.
	if wrapped, err := sjson.SetRawBytes([]byte("{}"), ":"+gjson.Escape(key), value); err == nil && Value(wrapped).Key(key) != nil {
		return Escaped(wrapped)
	}
	return NewObject(Member{key, value})
}

// Escaped spells <, >, & and the line separators as Go's encoder does.
func Escaped(v Value) Value {
	var out bytes.Buffer
	json.HTMLEscape(&out, v)
	return out.Bytes()
}

// Sorted returns v compact and escaped, with each key once and in Terraform's order:
// sorted, except that a dynamic value comes before its type.
func Sorted(v Value) Value {
	switch v.Kind() {
	case Array:
		var elements []Value
		for element := range v.Elements() {
			elements = append(elements, Sorted(element))
		}
		return NewArray(elements...)
	case Object:
		members := v.SortedMembers()
		if len(members) == 2 && members[0].Key == "type" && members[1].Key == "value" && bytes.HasPrefix(bytes.TrimSpace(v[1:]), []byte(`"value"`)) {
			slices.Reverse(members)
		}
		for i := range members {
			members[i].Value = Sorted(members[i].Value)
		}
		return NewObject(members...)
	case String:
		return Escaped(v)
	}
	return v
}

// SortedMembers returns the members that count, by key: of two equal keys, the last.
func (v Value) SortedMembers() []Member {
	var members []Member
	for key, value := range v.Members() {
		members = append(members, Member{key, value})
	}
	byKey := func(a, b Member) int { return strings.Compare(a.Key, b.Key) }
	slices.SortStableFunc(members, byKey)
	kept := members[:0]
	for i, member := range members {
		if i+1 == len(members) || members[i+1].Key != member.Key {
			kept = append(kept, member)
		}
	}
	return kept
}
