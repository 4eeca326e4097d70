package tfrun

import (
	"context"
	"errors"
	"maps"

	tfjson "github.com/hashicorp/terraform-json"
)

// Identities are the identity schemas of a provider, by resource type. They are nil for a tool that ignores identities.
type Identities map[string]*tfjson.IdentitySchema

// Identities returns those of a provider.
func (r *Runner) Identities(ctx context.Context, providerSource string) (Identities, error) {
	if identities, err := CachedIdentities(r.root, providerSource); !errors.Is(err, ErrNotCached) {
		return identities, err
	}
	return throughCache(ctx, r, providerSource, readIdentities)
}

// CachedIdentities is Identities from the cache alone. What another tool reported says nothing of this one.
func CachedIdentities(root Root, providerSource string) (Identities, error) {
	provider, ok := providerFor(installedProviders(root.Dir, dataDir(root.Dir)), providerSource)
	if !ok || root.Home == "" {
		return nil, ErrNotCached
	}
	tool, _ := findBinary(root)
	return readIdentities(cacheFile(root.Home, provider, tool))
}

func identitiesOf(provider *tfjson.ProviderSchema, tool Binary) Identities {
	if tool.OpenTofu || !tool.AtLeast("1.12.0") {
		return nil
	}
	identities := Identities{}
	maps.Copy(identities, provider.ResourceIdentitySchemas)
	return identities
}
