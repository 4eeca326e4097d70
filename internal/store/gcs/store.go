package gcs

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// store is one workspace's pair of objects.
type store struct {
	bucket      *bucket
	location    string
	state, lock string
}

func (s *store) Location() string { return s.location }

func (s *store) Read(ctx context.Context) ([]byte, error) {
	data, _, err := s.fetch(ctx, absent)
	if err == nil && len(data) == 0 {
		return nil, backend.ErrNoState
	}
	return data, err
}

func (s *store) fetch(ctx context.Context, wanted generation) ([]byte, generation, error) {
	header, err := s.bucket.keyHeaders()
	if err != nil {
		return nil, absent, err
	}
	data, found, err := s.bucket.download(ctx, s.state, wanted, header)
	if err != nil {
		return nil, absent, fmt.Errorf("reading %s: %w", s.location, err)
	}
	return data, found, nil
}

// KMSKey implements backend.KMSEncrypted.
func (s *store) KMSKey(ctx context.Context) (string, error) {
	objects, err := s.bucket.list(ctx, url.Values{"prefix": {s.state}})
	for _, o := range objects {
		if o.Name == s.state {
			key, _, _ := strings.Cut(o.KMSKeyName, "/cryptoKeyVersions/")
			return key, nil
		}
	}
	return "", err
}

func (s *store) Versions(ctx context.Context) ([]backend.Version, error) {
	objects, err := s.bucket.list(ctx, url.Values{"prefix": {s.state}, "versions": {"true"}})
	if err != nil {
		return nil, fmt.Errorf("listing the versions of %s: %w", s.location, err)
	}
	slices.SortFunc(objects, func(a, b object) int {
		return cmp.Or(b.TimeCreated.Compare(a.TimeCreated), cmp.Compare(b.Generation, a.Generation))
	})
	var versions []backend.Version
	for _, o := range objects {
		if o.Name == s.state && o.Size > 0 {
			versions = append(versions, backend.Version{ID: o.Generation.String(), Time: o.TimeCreated, Size: o.Size, Current: o.TimeDeleted.IsZero()})
		}
	}
	// The live object has a generation even when versioning is off.
	if len(versions) == 1 && versions[0].Current {
		return nil, nil
	}
	return versions, nil
}

func (s *store) ReadVersion(ctx context.Context, id string) ([]byte, error) {
	if wanted, err := strconv.ParseInt(id, 10, 64); err == nil && wanted > 0 {
		if data, found, err := s.fetch(ctx, generation(wanted)); err != nil || found != absent {
			return data, err
		}
	}
	return nil, fmt.Errorf("%s has no version %q", s.location, id)
}
