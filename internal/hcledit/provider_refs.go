package hcledit

import (
	"maps"
	"slices"
	"strings"
)

// ProviderRefs lists the provider configurations that the module can use: its
// provider blocks, and the empty default of each provider that has no block.
func (m *Module) ProviderRefs() []ProviderRef {
	refs := slices.Collect(maps.Keys(m.providers))
	names := slices.Collect(maps.Keys(m.sources))
	for address, r := range m.Resources {
		if r.Provider == (ProviderRef{}) {
			names = append(names, DefaultProvider(address).Name)
		}
	}
	for _, name := range names {
		if !slices.ContainsFunc(refs, func(r ProviderRef) bool { return r.Name == name }) {
			refs = append(refs, ProviderRef{Name: name})
		}
	}
	slices.SortFunc(refs, func(a, b ProviderRef) int { return strings.Compare(a.String(), b.String()) })
	return refs
}
