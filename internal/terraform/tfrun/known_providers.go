package tfrun

import (
	"maps"
	"slices"
)

// KnownProviders is what init has left in a root module about its providers.
type KnownProviders struct {
	// Initialised means that init has installed some, and that no development override can stand in for another.
	Initialised bool

	providers []Provider
}

// ProvidersOf reads the lock file and the installed providers of the root module in dir.
func ProvidersOf(dir string) KnownProviders {
	known := KnownProviders{providers: installedProviders(dir, dataDir(dir))}
	known.Initialised = len(known.providers) > 0 && !overridesProviders(environment())
	for _, source := range slices.Sorted(maps.Keys(readLocks(dir))) {
		known.providers = append(known.providers, Provider{Source: source})
	}
	return known
}

// Find returns the source under which a provider is built in, installed or locked, or "".
func (k KnownProviders) Find(source string) string {
	provider, _ := providerFor(k.providers, source)
	return provider.Source
}
