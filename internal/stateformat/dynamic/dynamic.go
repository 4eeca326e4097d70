// Package dynamic recognises the pair {"value": …, "type": …} in which a state stores a value of no fixed type.
package dynamic

import (
	"bytes"
	"slices"
)

const space = " \t\r\n"

var (
	primitives  = []string{`"string"`, `"number"`, `"bool"`, `"dynamic"`}
	collections = []string{`"object"`, `"map"`, `"list"`, `"set"`, `"tuple"`}
)

// IsPair is the test of an object, given how many members it has and the JSON of these two. An absent one is nil.
func IsPair(members int, value, typ []byte) bool {
	return members == 2 && value != nil && StartsWithType(typ)
}

// StartsWithType reports whether JSON text begins with a type, such as "string" or ["list", "string"].
// It reads only the first bytes, so the text may be the rest of a large document.
func StartsWithType(text []byte) bool {
	rest, isList := bytes.CutPrefix(text, []byte("["))
	if !isList {
		return slices.ContainsFunc(primitives, func(name string) bool { return bytes.HasPrefix(text, []byte(name)) })
	}
	rest = bytes.TrimLeft(rest, space)
	return slices.ContainsFunc(collections, func(name string) bool {
		after, found := bytes.CutPrefix(rest, []byte(name))
		return found && bytes.HasPrefix(bytes.TrimLeft(after, space), []byte(","))
	})
}
