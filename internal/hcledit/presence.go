package hcledit

// HasCall reports whether the module has a module block of this name.
func (m *Module) HasCall(name string) bool { return m.calls[name] != nil }

// ProviderSources lists the sources of the provider configurations with this alias that the
// module declares or is passed by name. Those that it merely inherits do not count.
func (m *Module) ProviderSources(alias string) (sources []string) {
	add := func(ref ProviderRef) {
		if ref.Alias == alias {
			sources = append(sources, m.source(ref.Name))
		}
	}
	for ref := range m.providers {
		add(ref)
	}
	if m.call != nil {
		for ref := range m.call.providers {
			add(ref)
		}
	}
	return sources
}
