package session

import (
	"context"
	"errors"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// schemaTimeout bounds a provider's report of its schema. An interrupt does not end that,
// since the values would then be printed without it.
const schemaTimeout = time.Minute

// maskingSchemas finds the schemas that say what is sensitive in target's objects. Where neither the cache
// nor the built-in table knows a provider that the root module has installed, it asks the provider, once.
func (s *Session) maskingSchemas(target locate.Target) func(*statefile.Object) *tfjson.Schema {
	root := s.Root(target)
	return secret.Schemas(func(mode statefile.Mode, source, name string) *tfjson.Schema {
		cached := tfrun.CachedSchema
		if mode == statefile.Data {
			cached = tfrun.CachedDataSchema
		}
		schema, err := cached(root, source, name)
		// No program is run for a bare state: the working directory need not be its root module.
		if !errors.Is(err, tfrun.ErrNotCached) || target.RootDir == "" {
			return schema
		}
		provider, installed := tfrun.InstalledProvider(root, source)
		if !installed || secret.KnowsProvider(provider.Source, provider.Version) {
			return nil
		}
		return s.fetchSchema(root, mode, source, name)
	})
}

// fetchSchema has a Runner of its own, since text is masked while the Session's are at work.
func (s *Session) fetchSchema(root tfrun.Root, mode statefile.Mode, source, name string) *tfjson.Schema {
	if _, failed := s.withoutSchema.Load(source); failed {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), schemaTimeout)
	defer cancel()
	root.Progress = nil
	runner := tfrun.New(root)
	fetch := runner.Schema
	if mode == statefile.Data {
		fetch = runner.DataSchema
	}
	schema, err := fetch(ctx, source, name)
	_, unknownType := errors.AsType[*tfrun.TypeNotFoundError](err)
	_, unsupported := errors.AsType[*tfrun.UnsupportedError](err)
	if err != nil && !unknownType {
		s.withoutSchema.Store(source, true)
	}
	if err != nil && !unknownType && !unsupported {
		cause, _, _ := strings.Cut(secret.Hide(err.Error()), "\n")
		s.Warnf("the schema of %s could not be read, so a value that only it marks sensitive is not masked: %s", source, cause)
	}
	if err := runner.Close(); err != nil {
		s.Warnf("%v", err)
	}
	return schema
}
