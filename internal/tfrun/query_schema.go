package tfrun

import (
	"context"
	"encoding/json"
	"os"

	tfjson "github.com/hashicorp/terraform-json"
)

// ListSchemas returns the schemas of a provider's list blocks, by resource type.
func (r *Runner) ListSchemas(ctx context.Context, providerSource string) (map[string]*tfjson.Schema, error) {
	if err := r.CanQuery(ctx); err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	s, err := r.open(ctx)
	if err != nil {
		return nil, err
	}
	provider, installed := providerFor(s.providers(), providerSource)
	if !installed {
		if err := r.installOnce(ctx, s); err != nil {
			return nil, err
		}
		provider, installed = providerFor(s.providers(), providerSource)
	}
	if provider.Source == builtinProvider {
		return nil, nil
	}
	home := s.base
	if !installed {
		provider = Provider{Source: providerSource}
	} else if r.root.Home != "" {
		home = r.root.Home
	}
	file := cacheFile(home, provider, s.binary.Path)
	var lists map[string]*tfjson.Schema
	if data, err := os.ReadFile(file + ".lists"); err == nil && json.Unmarshal(data, &lists) == nil {
		return lists, nil
	}
	whole, err := r.fetchSchema(ctx, provider, installed)
	if err != nil {
		return nil, err
	}
	// The cache only saves time, and a torn file reads as a missing one.
	if data, err := json.Marshal(whole.ListResourceSchemas); err == nil && writeSchemas(file, whole) == nil {
		_ = os.WriteFile(file+".lists", data, 0o600)
	}
	return whole.ListResourceSchemas, nil
}
