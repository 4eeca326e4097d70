// Package hint lets a package say what the user can do about an error, without knowing whether they
// use the command line, a script or the TUI. A hint names settings, and the front end spells them.
// Where a front end lacks one, the hint is left out.
package hint

import (
	"fmt"
	"slices"
	"strings"
)

// Setting is something that the user can choose. Its value is the name of its flag.
type Setting string

// Choice is a setting with a value. A setting that is only on or off has none.
type Choice struct {
	Setting Setting
	Value   string
}

// To chooses a value for the setting.
func (s Setting) To(value string) Choice { return Choice{Setting: s, Value: value} }

// On switches the setting on.
func (s Setting) On() Choice { return Choice{Setting: s} }

// Frontend spells hints for its user. Each method returns "" for what cannot be done there.
type Frontend interface {
	// Spell says how to make the choices, such as "--workspace prod".
	Spell(choices ...Choice) string
	// Repeat says how to ask for the same again with the choices added, ready to paste.
	Repeat(choices ...Choice) string
}

// Sprintf formats a sentence whose arguments may be a Setting, a Choice or a []Choice.
// It returns "" if the front end, which may be nil, lacks one of them.
func Sprintf(frontend Frontend, format string, args ...any) string {
	spelled := slices.Clone(args)
	for i, arg := range args {
		var choices []Choice
		switch arg := arg.(type) {
		case Setting:
			choices = []Choice{arg.On()}
		case Choice:
			choices = []Choice{arg}
		case []Choice:
			choices = arg
		default:
			continue
		}
		if frontend == nil {
			return ""
		}
		spelled[i] = frontend.Spell(choices...)
		if spelled[i] == "" {
			return ""
		}
	}
	return fmt.Sprintf(format, spelled...)
}

// Hinter is an error that has a hint. Its Error method leaves the hint out.
type Hinter interface {
	// Hint returns whole sentences, or "".
	Hint(Frontend) string
}

type hinted struct {
	error
	hint func(Frontend) string
}

func (e *hinted) Unwrap() error { return e.error }

func (e *hinted) Hint(frontend Frontend) string { return e.hint(frontend) }

// adapted has the hints inside it spelled by another front end, which it makes from the real one.
type adapted struct {
	error
	adapt func(Frontend) Frontend
}

func (e *adapted) Unwrap() error { return e.error }

// With adds a sentence to err, formatted as by Sprintf. It returns nil for nil.
func With(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	return &hinted{err, func(frontend Frontend) string { return Sprintf(frontend, format, args...) }}
}

// Repeat adds to err the way to ask again with more choices. lead is such as "If you mean that".
func Repeat(err error, lead string, choices ...Choice) error {
	if err == nil {
		return nil
	}
	return &hinted{err, func(frontend Frontend) string { return Again(frontend, lead, choices...) }}
}

// Again is the sentence that Repeat adds.
func Again(frontend Frontend, lead string, choices ...Choice) string {
	if frontend == nil {
		return ""
	}
	command := frontend.Repeat(choices...)
	if command == "" {
		return ""
	}
	return lead + ", run:\n  " + command
}

// Text returns the hints of err and of all that it wraps, innermost first and each once, a line to each.
func Text(frontend Frontend, err error) string {
	return strings.Join(collect(nil, frontend, err), "\n")
}

func collect(lines []string, frontend Frontend, err error) []string {
	switch wrapper := err.(type) { //nolint:errorlint // This is the walk of the tree itself.
	case *adapted:
		if frontend != nil {
			frontend = wrapper.adapt(frontend)
		}
		lines = collect(lines, frontend, wrapper.error)
	case interface{ Unwrap() error }:
		lines = collect(lines, frontend, wrapper.Unwrap())
	case interface{ Unwrap() []error }:
		for _, part := range wrapper.Unwrap() {
			lines = collect(lines, frontend, part)
		}
	}
	hinter, hasHint := err.(Hinter) //nolint:errorlint // As above.
	if !hasHint {
		return lines
	}
	line := hinter.Hint(frontend)
	if line == "" || slices.Contains(lines, line) {
		return lines
	}
	return append(lines, line)
}
