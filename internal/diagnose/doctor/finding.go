// Package doctor finds what is wrong with the bytes of a state, and cures it. It works in
// three stages: the bytes, the structure of the JSON, and checks on the parsed state.
package doctor

import (
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Severity is how much a finding matters.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // Terraform refuses the state, or loses records from it
	Warning Severity = "warning" // it loads, but something is wrong
	Note    Severity = "note"    // worth knowing; the state still counts as healthy
)

// Class is how a finding gets cured.
type Class string

// The classes.
const (
	Safe   Class = "safe"   // its fix loses no stored object or value
	Choice Class = "choice" // someone has to pick one of its options
	Manual Class = "manual" // there is only advice
)

// Finding is one thing that is wrong. None of its text holds a value that could be a secret.
type Finding struct {
	Code        Code     `json:"code"`
	Severity    Severity `json:"severity"`
	Address     string   `json:"address,omitempty"`
	Line        int      `json:"line,omitempty"` // from 1
	Explanation string   `json:"explanation"`
	Cure        string   `json:"cure"`
	// Fix is a safe cure, and Options are the cures to choose from. At most one is set.
	Fix     *Fix     `json:"-"`
	Options []Option `json:"options,omitempty"`

	offset int // in the text, plus one; it becomes Line
}

// Option is one answer to a choice.
type Option struct {
	Name        string `json:"name"` // as a flag spells it, such as "keep-both"
	Description string `json:"description"`
	Fix         Fix    `json:"-"`
}

// Fix changes the text that its check was given, in one of three ways.
type Fix struct {
	// Patches are applied together with those of all other fixes that they do not overlap.
	Patches []jsonspan.Patch
	// Rewrite returns a whole new text.
	Rewrite func() ([]byte, error)
	// Edit is for a StateCheck.
	Edit func(*statefile.Editor) error
	// Drops names each stored object that the fix loses, or says what may be missing.
	Drops []string

	discard *discard
}

// Class tells how f gets cured.
func (f Finding) Class() Class {
	switch {
	case f.Fix != nil:
		return Safe
	case len(f.Options) > 0:
		return Choice
	}
	return Manual
}

// At returns f with a byte offset in the text that its check was given. Examine turns that into Line.
func (f Finding) At(offset int) Finding {
	f.offset = offset + 1
	return f
}

// Where returns the address and line, as far as f has them.
func (f Finding) Where() string {
	switch {
	case f.Line == 0:
		return f.Address
	case f.Address == "":
		return fmt.Sprintf("line %d", f.Line)
	}
	return fmt.Sprintf("%s, line %d", f.Address, f.Line)
}

func (f Finding) String() string {
	if where := f.Where(); where != "" {
		return where + ": " + f.Explanation
	}
	return f.Explanation
}

// Healthy reports whether findings holds notes at most.
func Healthy(findings []Finding) bool {
	return !slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity != Note })
}
