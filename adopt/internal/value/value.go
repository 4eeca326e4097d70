// Package value works on trees of decoded JSON: nil, bool, json.Number, string,
// []any and map[string]any. Only a provider's schema knows their shape.
package value

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"math/big"
	"slices"
	"strconv"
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
func Map(v any, at Path, f func(Path, any) any) any {
	switch v := v.(type) {
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = Map(item, at.Index(i), f)
		}
		return list
	case Object:
		object := make(Object, len(v))
		for _, key := range Keys(v) {
			object[key] = Map(v[key], at.Key(key), f)
		}
		return object
	}
	return f(at, v)
}

// Clone copies a tree.
func Clone[T any](v T) T {
	clone, _ := Map(v, nil, func(_ Path, leaf any) any { return leaf }).(T)
	return clone
}

// Leaves calls f for each leaf, in order.
func Leaves(v any, f func(Path, any)) {
	Map(v, nil, func(at Path, leaf any) any { f(at, leaf); return nil })
}

// Marked lists the paths that are true in a plan's tree of unknown or sensitive flags.
func Marked(flags any) []Path {
	var paths []Path
	Leaves(flags, func(at Path, leaf any) {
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
