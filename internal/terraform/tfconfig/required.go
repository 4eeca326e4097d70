package tfconfig

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// RequiredSources lists the providers that any module names or implies, as Provider.Source spells them.
func (c *Config) RequiredSources() (sources []string, err error) {
	pending := []*Module{c.Root}
	for len(pending) > 0 {
		m := pending[0]
		pending = pending[1:]
		for _, ref := range m.ProviderRefs() {
			sources = append(sources, m.source(ref.Name))
		}
		for _, ref := range m.dataProviders {
			sources = append(sources, m.source(ref.Name))
		}
		if len(m.path) > maxDepth {
			break
		}
		for _, name := range m.Calls() {
			child, err := c.Module(slices.Concat(m.path, []string{name}))
			if err != nil {
				return nil, err
			}
			pending = append(pending, child)
		}
	}
	slices.Sort(sources)
	return slices.Compact(sources), nil
}

// ProviderOf returns the provider configuration of a resource or a data source, or nil if that has no block.
func (c *Config) ProviderOf(addr statefile.Addr) (*Provider, error) {
	m, err := c.ModuleAt(addr.Module)
	if m == nil {
		return nil, err
	}
	key := addr.Type + "." + addr.Name
	var ref ProviderRef
	if addr.Mode == statefile.Data {
		ref = m.dataProviders[key]
	} else if block := m.Resources[key]; block != nil {
		ref = block.Provider
	}
	if ref.Name == "" {
		return nil, nil
	}
	provider, err := m.Provider(ref)
	if err != nil {
		return nil, err
	}
	return &provider, nil
}
