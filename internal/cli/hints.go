package cli

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
)

// Spell implements hint.Frontend, for the flags that the running command takes.
func (f *factory) Spell(choices ...hint.Choice) string {
	if !f.offers(choices) {
		return ""
	}
	return hint.Flags(choices...)
}

// Repeat implements hint.Frontend.
func (f *factory) Repeat(choices ...hint.Choice) string {
	if !f.offers(choices) {
		return ""
	}
	return f.repeatWith(hint.Words(choices...)...)
}

func (f *factory) offers(choices []hint.Choice) bool {
	return f.command != nil && !slices.ContainsFunc(choices, func(choice hint.Choice) bool {
		return f.command.Flag(string(choice.Setting)) == nil || slices.Contains(f.refusedSettings, choice.Setting)
	})
}
