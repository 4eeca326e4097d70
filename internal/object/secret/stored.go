package secret

import (
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// storedValue is part of an object, split into its items when a path first leads through it.
// Object.Resolve reads the whole object, which is too slow for each of thousands of differences.
type storedValue struct {
	value jsonspan.Value
	items map[statefile.Key]*storedValue
}

// spellsExactly reports whether Object.Resolve would leave path as it is.
func (s *storedValue) spellsExactly(path statefile.Path) bool {
	for i, step := range path {
		s.split()
		item := s.items[step]
		if item == nil {
			return s.plainlyLacks(step, i == len(path)-1)
		}
		s = item
	}
	return true
}

// plainlyLacks reports whether a step that leads nowhere cannot be another spelling of one that does.
func (s *storedValue) plainlyLacks(step statefile.Key, isLast bool) bool {
	position, isPosition := step.Int()
	switch s.value.Kind() {
	case jsonspan.Array:
		const leastHash = 1 << 20 // A flatmap's set has hashes for positions.
		return isPosition && position < leastHash
	case jsonspan.Object:
		mayBeDynamic := s.items[statefile.StringKey("value")] != nil && s.items[statefile.StringKey("type")] != nil
		mayBeDottedKey := !isLast
		return !isPosition && !mayBeDynamic && !mayBeDottedKey
	}
	return true
}

func (s *storedValue) split() {
	if s.items != nil {
		return
	}
	s.items = map[statefile.Key]*storedValue{}
	for key, value := range s.value.Members() {
		s.items[statefile.StringKey(key)] = &storedValue{value: value}
	}
	for value := range s.value.Elements() {
		s.items[statefile.IntKey(len(s.items))] = &storedValue{value: value}
	}
}
