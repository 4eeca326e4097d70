package doctor

import (
	"maps"
	"slices"
)

// Code names a kind of finding, such as "duplicate-key". Scripts rely on it, so it never changes.
type Code string

var meanings = map[Code]string{}

// Register declares a code and its one-line meaning. Call it where a package variable is initialised.
func Register(name, meaning string) Code {
	if _, taken := meanings[Code(name)]; taken {
		panic("doctor: the code " + name + " is registered twice")
	}
	meanings[Code(name)] = meaning
	return Code(name)
}

// Codes returns every registered code, sorted.
func Codes() []Code { return slices.Sorted(maps.Keys(meanings)) }

// Meaning says in one line what c stands for.
func (c Code) Meaning() string { return meanings[c] }
