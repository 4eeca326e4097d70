package tfrun

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// ResourceTypes names a provider's resource types, in order. The built-in provider has none that exist outside the state.
func (r *Runner) ResourceTypes(ctx context.Context, providerSource string) ([]string, error) {
	if isBuiltin(providerSource) {
		return nil, nil
	}
	provider, installed := providerFor(installedProviders(r.root.Dir, dataDir(r.root.Dir)), providerSource)
	if installed && r.root.Home != "" {
		tool, _ := findBinary(r.root) // Without one, the run below says what is wrong.
		types, err := readResourceTypes(cacheFile(r.root.Home, provider, tool))
		if !errors.Is(err, ErrNotCached) {
			return types, err
		}
	}
	return throughCache(ctx, r, providerSource, readResourceTypes)
}

// readResourceTypes needs only the cache file's index.
func readResourceTypes(file string) ([]string, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, ErrNotCached
	}
	defer func() { _ = f.Close() }()
	var index map[string]span
	header, err := bufio.NewReader(f).ReadBytes('\n')
	if err != nil || json.Unmarshal(header, &index) != nil {
		return nil, ErrNotCached
	}
	var types []string
	for key := range index {
		name, isResource := strings.CutPrefix(key, indexKey(tfjson.ManagedResourceMode, ""))
		if isResource {
			types = append(types, name)
		}
	}
	slices.Sort(types)
	return types, nil
}
