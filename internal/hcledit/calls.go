package hcledit

import (
	"maps"
	"slices"
)

// Calls lists the names of the module's module blocks.
func (m *Module) Calls() []string { return slices.Sorted(maps.Keys(m.calls)) }
