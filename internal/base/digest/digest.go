// Package digest stands in for texts that need only be compared, where there are too many to keep.
// A digest means nothing outside the process that made it.
package digest

import (
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"unique"
)

// Sum is the digest of a text. Only the empty text has the Sum 0.
type Sum uint64

var seed = maphash.MakeSeed()

// Of returns the digest of a text.
func Of(text string) Sum {
	if text == "" {
		return 0
	}
	return Sum(max(maphash.String(seed, text), 1))
}

// Fields are the digests of some named texts. The zero value has none.
type Fields struct {
	shape Shape
	sums  []Sum
}

// Shape is the names of some Fields, which all that have the same names share. Shapes compare with ==.
type Shape struct{ names unique.Handle[string] }

const separator = "\x00"

// OfFields digests the texts that are not empty.
func OfFields(texts map[string]string) Fields {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(texts)), func(name string) bool {
		return texts[name] == "" || strings.Contains(name, separator)
	})
	if len(names) == 0 {
		return Fields{}
	}
	sums := make([]Sum, len(names))
	for i, name := range names {
		sums[i] = Of(texts[name])
	}
	return Fields{Shape{unique.Make(strings.Join(names, separator))}, sums}
}

// Get returns 0 for a name that f lacks.
func (f Fields) Get(name string) Sum {
	if len(f.sums) == 0 {
		return 0
	}
	i := 0
	for held := range strings.SplitSeq(f.shape.names.Value(), separator) {
		if held == name {
			return f.sums[i]
		}
		i++
	}
	return 0
}

// Sums are in the order of their names. They must not be changed.
func (f Fields) Sums() []Sum { return f.sums }

// Shape returns f's names.
func (f Fields) Shape() Shape { return f.shape }

// Names are sorted.
func (s Shape) Names() []string {
	if s == (Shape{}) {
		return nil
	}
	return strings.Split(s.names.Value(), separator)
}
