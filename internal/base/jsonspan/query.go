package jsonspan

import (
	"slices"

	"github.com/tidwall/gjson"
)

// Query returns what a path in gjson's syntax selects, such as "items.#.name", or an absent value.
// Unlike Key, it reads dots and wildcards as syntax, and takes the first of two equal keys.
func (v Value) Query(path string) Value {
	result := gjson.GetBytes(v, path)
	if !result.Exists() {
		return nil
	}
	// A modifier such as @fromstr can give text that is not JSON.
	found, err := Parse([]byte(result.Raw))
	if err != nil {
		return nil
	}
	return found
}

// Text returns a string's content, a number in plain decimals, "" for null or an absent value, and otherwise the JSON.
func (v Value) Text() string { return gjson.ParseBytes(v).String() }

// AsList returns an array's elements, nothing for null or an absent value, and any other value as a list of one.
func (v Value) AsList() []Value {
	if v.IsNull() {
		return nil
	}
	if v.Kind() != Array {
		return []Value{v}
	}
	return slices.Collect(v.Elements())
}
