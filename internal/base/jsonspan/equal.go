package jsonspan

import (
	"bytes"
	"math/big"
	"slices"
)

// Equal reports whether two values mean the same, whatever their layout, escapes, key order and number spelling.
func Equal(a, b Value) bool {
	if bytes.Equal(a, b) || SameTokens(a, b) {
		return true
	}
	if a.Kind() != b.Kind() {
		return false
	}
	switch a.Kind() {
	case String:
		return bytes.Equal(a.Unquoted(), b.Unquoted())
	case Number:
		return sameNumber(a, b)
	case Array:
		return slices.EqualFunc(slices.Collect(a.Elements()), slices.Collect(b.Elements()), Equal)
	case Object:
		return slices.EqualFunc(a.SortedMembers(), b.SortedMembers(), func(x, y Member) bool { return x.Key == y.Key && Equal(x.Value, y.Value) })
	}
	return false
}

// SameTokens reports whether two values differ in white space at most.
func SameTokens(a, b Value) bool {
	x := Cursor{doc: a}
	y := Cursor{doc: b}
	for {
		switch next := x.peek(); {
		case next != y.peek():
			return false
		case next == 0:
			return true
		case next != '"':
			x.pos++
			y.pos++
		case !bytes.Equal(x.Value(), y.Value()):
			return false
		}
	}
}

func sameNumber(a, b Value) bool {
	const precision = 512 // as Terraform holds numbers
	x, _, errX := big.ParseFloat(string(a), 10, precision, big.ToNearestEven)
	y, _, errY := big.ParseFloat(string(b), 10, precision, big.ToNearestEven)
	return errX == nil && errY == nil && x.Cmp(y) == 0
}
