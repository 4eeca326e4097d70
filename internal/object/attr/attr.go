// Package attr works on the attributes of an object: their paths, their values and their sensitive marks.
//
// A value is a tree of decoded JSON: nil, bool, json.Number, string, []any and map[string]any.
// Only a provider's schema knows its shape.
package attr

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"math/big"
	"slices"
	"strconv"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Object is the root of a tree, or an object or map within one.
type Object = map[string]any

// Decode reads one JSON value, with nothing after it, and keeps numbers exact.
func Decode(data []byte) (any, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var v any
	if err := decoder.Decode(&v); err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0 {
		return nil, errors.New("there is more text after the JSON value")
	}
	return v, nil
}

// Decoded is Decode for JSON that is known to be valid, or absent.
func Decoded(data []byte) any {
	v, _ := Decode(data)
	return v
}

// Encode writes a tree compactly, with no escapes for HTML.
func Encode(v any) json.RawMessage {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // Decoded JSON always encodes.
	return bytes.TrimSpace(buffer.Bytes())
}

// Keys lists an object's keys in order.
func Keys[V any](object map[string]V) []string { return slices.Sorted(maps.Keys(object)) }

// Empty reports whether v is null, false, 0, "" or a collection of only those.
func Empty(v any) bool {
	switch v := v.(type) {
	case nil:
		return true
	case bool:
		return !v
	case string:
		return v == ""
	case json.Number:
		return Equal(v, json.Number("0"))
	case []any:
		return !slices.ContainsFunc(v, func(item any) bool { return !Empty(item) })
	case Object:
		return Empty(slices.Collect(maps.Values(v)))
	}
	return false
}

// Blank reports what providers store for an argument that was left out. Unlike Empty, a collection must have no items.
func Blank(v any) bool {
	if IsContainer(v) {
		return Size(v) == 0
	}
	return v == nil || v == "" || v == false || v == json.Number("0")
}

// IsContainer reports a list or an object.
func IsContainer(v any) bool {
	switch v.(type) {
	case Object, []any:
		return true
	}
	return false
}

// AnyLeaf reports whether a leaf matches.
func AnyLeaf(v any, matches func(leaf any) bool) bool {
	switch v := v.(type) {
	case Object:
		for _, member := range v {
			if AnyLeaf(member, matches) {
				return true
			}
		}
		return false
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return AnyLeaf(item, matches) })
	}
	return matches(v)
}

// AnyMarked reports whether a plan's tree of unknown or sensitive flags has one that is set.
func AnyMarked(flags any) bool { return AnyLeaf(flags, func(leaf any) bool { return leaf == true }) }

// Equal compares two trees, numbers by value.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case json.Number:
		b, ok := b.(json.Number)
		if !ok || a == b {
			return ok
		}
		x, okA := new(big.Rat).SetString(a.String())
		y, okB := new(big.Rat).SetString(b.String())
		return okA && okB && x.Cmp(y) == 0
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	case Object:
		b, ok := b.(Object)
		return ok && maps.EqualFunc(a, b, Equal)
	}
	return a == b
}

// Map copies a tree, putting what f returns in place of each leaf.
func Map(v any, at statefile.Path, f func(statefile.Path, any) any) any {
	switch v := v.(type) {
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = Map(item, Element(at, i), f)
		}
		return list
	case Object:
		object := make(Object, len(v))
		for _, key := range Keys(v) {
			object[key] = Map(v[key], Member(at, key), f)
		}
		return object
	}
	return f(at, v)
}

// Clone copies a tree.
func Clone[T any](v T) T {
	clone, _ := Map(v, nil, func(_ statefile.Path, leaf any) any { return leaf }).(T)
	return clone
}

// Leaves calls f for each leaf, in order.
func Leaves(v any, f func(statefile.Path, any)) {
	Map(v, nil, func(at statefile.Path, leaf any) any { f(at, leaf); return nil })
}

// Marked lists the paths that are true in a plan's tree of unknown or sensitive flags.
func Marked(flags any) []statefile.Path {
	var paths []statefile.Path
	Leaves(flags, func(at statefile.Path, leaf any) {
		if leaf == true {
			paths = append(paths, at)
		}
	})
	return paths
}

// Size counts the items of a list or object. It is 0 for anything else.
func Size(v any) int {
	list, _ := v.([]any)
	object, _ := v.(Object)
	return len(list) + len(object)
}

// Text spells a string, a number or a flag. It is "" for anything else.
func Text(leaf any) string {
	switch leaf := leaf.(type) {
	case string:
		return leaf
	case json.Number:
		return leaf.String()
	case bool:
		return strconv.FormatBool(leaf)
	}
	return ""
}
