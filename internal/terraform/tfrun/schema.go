package tfrun

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"

	tfjson "github.com/hashicorp/terraform-json"
)

// ErrNotCached is CachedSchema's answer when only a run could tell.
var ErrNotCached = errors.New("the provider's schema is not cached")

// ProviderNotFoundError says that the root module has no such provider.
type ProviderNotFoundError struct{ Source string }

func (e *ProviderNotFoundError) Error() string {
	return fmt.Sprintf("provider %s is not installed for this root module: add it to required_providers and run init", e.Source)
}

// TypeNotFoundError says that a provider has no such resource type or data source.
type TypeNotFoundError struct {
	Source, Type string
	Mode         tfjson.ResourceMode
}

func (e *TypeNotFoundError) Error() string {
	if e.Mode == tfjson.DataResourceMode {
		return fmt.Sprintf("provider %s has no data source %q", e.Source, e.Type)
	}
	return fmt.Sprintf("provider %s has no resource type %q", e.Source, e.Type)
}

// Schema returns a resource type's schema. The source may have either public
// registry's host, or none. Terraform 0.11 gives an *UnsupportedError.
func (r *Runner) Schema(ctx context.Context, providerSource, resourceType string) (*tfjson.Schema, error) {
	return r.schema(ctx, schemaKey{providerSource, tfjson.ManagedResourceMode, resourceType})
}

// DataSchema is Schema for a data source.
func (r *Runner) DataSchema(ctx context.Context, providerSource, dataType string) (*tfjson.Schema, error) {
	return r.schema(ctx, schemaKey{providerSource, tfjson.DataResourceMode, dataType})
}

// CachedSchema is Schema from the cache alone: it starts no process and needs no
// binary. It gives ErrNotCached if the provider's schema is not there.
func CachedSchema(root Root, providerSource, resourceType string) (*tfjson.Schema, error) {
	return cachedSchema(root, schemaKey{providerSource, tfjson.ManagedResourceMode, resourceType}, true)
}

// CachedDataSchema is CachedSchema for a data source.
func CachedDataSchema(root Root, providerSource, dataType string) (*tfjson.Schema, error) {
	return cachedSchema(root, schemaKey{providerSource, tfjson.DataResourceMode, dataType}, true)
}

// InstalledProvider finds a provider that init has installed for a root module. It starts no process.
func InstalledProvider(root Root, source string) (Provider, bool) {
	dir := root.InitialisedDir()
	return findProvider(installedProviders(dir, dataDir(dir)), source)
}

// cachedSchema with anyTool settles for what another Terraform reported.
func cachedSchema(root Root, key schemaKey, anyTool bool) (*tfjson.Schema, error) {
	dir := root.InitialisedDir()
	provider, ok := providerFor(installedProviders(dir, dataDir(dir)), key.source)
	if !ok || root.Home == "" {
		return nil, ErrNotCached
	}
	tool, _ := findBinary(root)
	file := cacheFile(root.Home, provider, tool)
	if anyTool && !exists(file) {
		file = siblingCacheFile(file)
	}
	return readSchema(file, key)
}

func isBuiltin(source string) bool {
	return source == BuiltinProvider || source == path.Base(BuiltinProvider)
}

func providerFor(installed []Provider, source string) (Provider, bool) {
	if isBuiltin(source) {
		return Provider{Source: BuiltinProvider}, true
	}
	return findProvider(installed, source)
}

func (r *Runner) schema(ctx context.Context, key schemaKey) (*tfjson.Schema, error) {
	if schema, err := cachedSchema(r.root, key, false); !errors.Is(err, ErrNotCached) {
		return schema, err
	}
	return throughCache(ctx, r, key.source, func(file string) (*tfjson.Schema, error) { return readSchema(file, key) })
}

// ListSchemas returns the schemas of a provider's list blocks, by resource type.
func (r *Runner) ListSchemas(ctx context.Context, providerSource string) (map[string]*tfjson.Schema, error) {
	if err := r.CanQuery(ctx); err != nil || isBuiltin(providerSource) {
		return nil, err
	}
	return throughCache(ctx, r, providerSource, readLists)
}

// throughCache reads from the provider's cache file, which it fills first if read gives ErrNotCached.
func throughCache[T any](ctx context.Context, r *Runner, source string, read func(file string) (T, error)) (none T, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s, err := r.open(ctx)
	if err != nil {
		return none, err
	}
	if s.binary.Legacy() {
		return none, &UnsupportedError{Binary: s.binary, What: "report provider schemas"}
	}
	provider, installed := providerFor(s.providers(), source)
	if !installed {
		if err := r.installOnce(ctx, s); err != nil {
			return none, err
		}
		provider, installed = providerFor(s.providers(), source)
	}
	// A provider that is not installed may still be a development override,
	// which has no identity to cache it by.
	homes := []string{s.base}
	if !installed {
		provider = Provider{Source: source}
	} else if r.root.Home != "" {
		homes = []string{r.root.Home, s.base}
	}
	for _, home := range homes {
		if entry, err := read(cacheFile(home, provider, s.binary.Path)); !errors.Is(err, ErrNotCached) {
			return entry, err
		}
	}
	whole, err := r.fetchSchema(ctx, provider, installed)
	if err != nil {
		return none, err
	}
	for _, home := range homes {
		file := cacheFile(home, provider, s.binary.Path)
		if err = writeSchemas(file, whole, identitiesOf(whole, s.binary)); err == nil {
			return read(file)
		}
	}
	return none, fmt.Errorf("cannot store the schema of %s: %w", provider.Source, err)
}

func (r *Runner) fetchSchema(ctx context.Context, provider Provider, alone bool) (*tfjson.ProviderSchema, error) {
	if alone && r.scratch.proxies.mode.takes(provider) {
		if served := r.scratch.proxyOf(ctx, provider); served != nil {
			return schemasOf(served).All(), nil
		}
	}
	var in Input
	if alone {
		in.Files = r.scratch.onlyRequiring(provider)
	}
	var all *tfjson.ProviderSchemas
	err := r.with(ctx, in, !alone, func(s *scratch) error {
		s.progress(Event{Phase: PhaseSchema})
		_, err := s.run(ctx, "providers schema", func(*output) (err error) {
			all, err = s.tf.ProvidersSchema(ctx)
			return err
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	for source, schema := range all.Schemas {
		if SameProvider(source, provider.Source) {
			return schema, nil
		}
	}
	return nil, &ProviderNotFoundError{Source: provider.Source}
}

// onlyRequiring replaces the configuration with one that needs just p, so that
// no other provider starts and a broken configuration is no obstacle.
func (s *scratch) onlyRequiring(p Provider) map[string][]byte {
	files := map[string][]byte{}
	for name := range s.config {
		files[name] = nil
	}
	name := filepath.Base(p.Source)
	config := fmt.Sprintf("provider %q {}\n", name)
	if s.binary.AtLeast("0.13.0") {
		config = fmt.Sprintf("terraform {\n  required_providers {\n    %s = { source = %q }\n  }\n}\n", name, p.Source)
	}
	files[scratchPrefix+"schema.tf"] = []byte(config)
	return files
}
