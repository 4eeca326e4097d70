package tfconfig

import (
	"fmt"
	"path/filepath"
	"slices"
)

// LocalModules returns the folders that the module's module blocks name by a relative path, without links.
func (m *Module) LocalModules() []string {
	var dirs []string
	for _, name := range m.Calls() {
		call := m.calls[name]
		if call.local() {
			dirs = append(dirs, realPath(filepath.Join(m.Dir, filepath.FromSlash(call.source))))
		}
	}
	return dirs
}

// HasProviderBlock reports whether the module configures a provider.
func (m *Module) HasProviderBlock() bool { return len(m.providers) > 0 }

// TypePrefixes returns the first words of the resource types in every module, and the names of their
// providers. It fails if a module cannot be read, as one that is not installed cannot.
func (c *Config) TypePrefixes() ([]string, error) {
	var prefixes []string
	queue := [][]string{nil}
	for len(queue) > 0 {
		path := queue[0]
		queue = queue[1:]
		if len(path) > maxDepth {
			return nil, fmt.Errorf("module %s calls itself", path[len(path)-1])
		}
		module, err := c.Module(path)
		if err != nil {
			return nil, err
		}
		for key := range module.Resources {
			prefixes = append(prefixes, DefaultProvider(key).Name)
		}
		for ref := range module.providers {
			prefixes = append(prefixes, ref.Name)
		}
		for name := range module.sources {
			prefixes = append(prefixes, name)
		}
		for _, name := range module.Calls() {
			queue = append(queue, slices.Concat(path, []string{name}))
		}
	}
	slices.Sort(prefixes)
	return slices.Compact(prefixes), nil
}
