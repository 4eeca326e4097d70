package hint

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/shell"
)

// Words are the arguments of a command line that make the choices.
func Words(choices ...Choice) []string {
	var words []string
	for _, choice := range choices {
		flag := "--" + string(choice.Setting)
		if choice.Setting == RootDir {
			flag = "-C"
		}
		switch {
		case choice.Value == "":
			words = append(words, flag)
		case choice.Setting == Verify: // The manual spells it so.
			words = append(words, flag+"="+choice.Value)
		default:
			words = append(words, flag, choice.Value)
		}
	}
	return words
}

// Flags is Words, ready to paste.
func Flags(choices ...Choice) string { return shell.Command(Words(choices...)...) }

// Offering is a Frontend that takes these settings as flags, and cannot repeat a request.
type Offering []Setting

// Spell implements Frontend.
func (o Offering) Spell(choices ...Choice) string {
	if slices.ContainsFunc(choices, func(choice Choice) bool { return !slices.Contains(o, choice.Setting) }) {
		return ""
	}
	return Flags(choices...)
}

// Repeat implements Frontend.
func (Offering) Repeat(...Choice) string { return "" }

// SpellOnly is a Frontend for the error of one part of a request, which cannot be repeated alone.
type SpellOnly struct{ Frontend }

// Spell implements Frontend.
func (s SpellOnly) Spell(choices ...Choice) string {
	if s.Frontend == nil {
		return ""
	}
	return s.Frontend.Spell(choices...)
}

// Repeat implements Frontend.
func (SpellOnly) Repeat(...Choice) string { return "" }
