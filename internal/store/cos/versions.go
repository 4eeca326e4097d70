package cos

import (
	"context"
	"fmt"
	"slices"
	"time"

	sdk "github.com/tencentyun/cos-go-sdk-v5"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// unversionedID is that of an object written while versioning was off. The next such write takes it over.
const unversionedID = "null"

// Versions implements backend.VersionKeeper.
func (s *store) Versions(ctx context.Context) ([]backend.Version, error) {
	versions, err := s.listVersions(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the versions of %s: %w", s.Location(), err)
	}
	if len(versions) == 1 && versions[0].Mutable {
		return nil, nil
	}
	// COS lists each kind newest first, but the SDK parts the deletions from the rest, and times are in whole seconds.
	slices.SortStableFunc(versions, func(a, b backend.Version) int {
		switch {
		case a.Current:
			return -1
		case b.Current:
			return 1
		}
		return b.Time.Compare(a.Time)
	})
	return versions, nil
}

func (s *store) listVersions(ctx context.Context) ([]backend.Version, error) {
	var versions []backend.Version
	options := &sdk.BucketGetObjectVersionsOptions{Prefix: s.object}
	for {
		var page *sdk.BucketGetObjectVersionsResult
		err := s.bucket.read(ctx, func(client *sdk.Client) (err error) {
			page, _, err = client.Bucket.GetObjectVersions(ctx, options)
			return err
		})
		if err != nil {
			return nil, err
		}
		if page.XMLName.Local == "" {
			return nil, errUnreadableListing
		}
		versions = append(versions, s.versionsIn(page)...)
		// The state's name sorts before every other that starts with it, such as its lock's.
		if !page.IsTruncated || page.NextKeyMarker > s.object {
			return versions, nil
		}
		if page.NextVersionIdMarker == options.VersionIdMarker {
			return nil, errUnreadableListing
		}
		options.KeyMarker = page.NextKeyMarker
		options.VersionIdMarker = page.NextVersionIdMarker
	}
}

func (s *store) versionsIn(page *sdk.BucketGetObjectVersionsResult) []backend.Version {
	var versions []backend.Version
	for _, listed := range page.Version {
		if listed.Key == s.object {
			version := newVersion(listed.VersionId, listed.LastModified, listed.IsLatest)
			version.Size = listed.Size
			versions = append(versions, version)
		}
	}
	for _, listed := range page.DeleteMarker {
		if listed.Key == s.object {
			version := newVersion(listed.VersionId, listed.LastModified, listed.IsLatest)
			version.Deleted = true
			versions = append(versions, version)
		}
	}
	return versions
}

func newVersion(id, modified string, isLatest bool) backend.Version {
	if id == "" {
		id = unversionedID
	}
	when, _ := time.Parse(time.RFC3339, modified) // A version with no time can still be read.
	return backend.Version{ID: id, Time: when, Current: isLatest, Mutable: id == unversionedID}
}

// ReadVersion does not check the MD5 header, so that the history shows what another tool has stored too.
func (s *store) ReadVersion(ctx context.Context, id string) ([]byte, error) {
	found, err := s.bucket.download(ctx, s.object, id)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", s.Location(), err)
	}
	if !found.exists {
		return nil, fmt.Errorf("%s has no version %q", s.Location(), id)
	}
	return found.data, nil
}
