package script

import (
	"maps"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// Relocation says that the state at To is in use, and that the one at From, if any, no longer is.
type Relocation struct {
	From string `json:"from,omitempty"`
	To   string `json:"to"`
}

// Abandoned describes a state that the migration File copied To another location.
type Abandoned struct{ File, To string }

// Note updates the abandoned states, by location, for a relocation that file made.
func (r Relocation) Note(abandoned map[string]Abandoned, file string) {
	if r.From != "" {
		abandoned[r.From] = Abandoned{file, r.To}
	}
	delete(abandoned, r.To)
}

// Abandoned returns, by location, the states that were copied elsewhere and not taken into use again.
func (r *Records) Abandoned() map[string]Abandoned {
	files := slices.Sorted(maps.Keys(r.applied))
	slices.SortStableFunc(files, func(a, b string) int { return r.applied[a].AppliedAt.Compare(r.applied[b].AppliedAt) })
	abandoned := map[string]Abandoned{}
	for _, file := range files {
		for _, relocation := range r.applied[file].Relocations {
			relocation.From = locate.CurrentName(relocation.From)
			relocation.To = locate.CurrentName(relocation.To)
			relocation.Note(abandoned, file)
		}
	}
	return abandoned
}
