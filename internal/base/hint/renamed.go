package hint

import (
	"cmp"
	"slices"
)

// Renamed has the hints of err name other settings, as when it is about a second state that has settings of its own.
func Renamed(err error, names map[Setting]Setting) error {
	if err == nil {
		return nil
	}
	return &adapted{err, func(outer Frontend) Frontend { return renaming{outer, names} }}
}

type renaming struct {
	frontend Frontend
	names    map[Setting]Setting
}

func (r renaming) Spell(choices ...Choice) string { return r.frontend.Spell(r.rename(choices)...) }

func (r renaming) Repeat(choices ...Choice) string { return r.frontend.Repeat(r.rename(choices)...) }

func (r renaming) rename(choices []Choice) []Choice {
	choices = slices.Clone(choices)
	for i, choice := range choices {
		choices[i].Setting = cmp.Or(r.names[choice.Setting], choice.Setting)
	}
	return choices
}
