package s3

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// isUnversioned reports the ID of what was written while versioning was off. The next such write takes it too.
func isUnversioned(id string) bool { return id == "null" || id == "" }

func (s *store) Versions(ctx context.Context) ([]backend.Version, error) {
	c, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	var versions, markers []backend.Version
	pages := s3.NewListObjectVersionsPaginator(c.s3, &s3.ListObjectVersionsInput{Bucket: &s.name, Prefix: &s.object})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if statusOf(err) == http.StatusNotImplemented {
			return nil, nil // a compatible store without versioning
		}
		if err != nil {
			return nil, failure("list the versions of "+s.Location(), err)
		}
		versions = append(versions, s.versionsIn(page)...)
		markers = append(markers, s.markersIn(page)...)
		if aws.ToString(page.NextKeyMarker) > s.object {
			break // the rest are other keys, such as every past lock file
		}
	}
	for _, marker := range slices.Backward(markers) {
		versions = slices.Insert(versions, s.placeOf(ctx, c, marker, versions), marker)
	}
	if len(versions) == 1 && versions[0].Current && versions[0].Mutable {
		return nil, nil // how a bucket without versioning lists its object
	}
	return versions, nil
}

func (s *store) versionsIn(page *s3.ListObjectVersionsOutput) (versions []backend.Version) {
	for _, v := range page.Versions {
		if aws.ToString(v.Key) != s.object {
			continue
		}
		id := aws.ToString(v.VersionId)
		versions = append(versions, backend.Version{
			ID: id, Time: aws.ToTime(v.LastModified), Size: aws.ToInt64(v.Size), Current: aws.ToBool(v.IsLatest), Mutable: isUnversioned(id),
		})
	}
	return versions
}

func (s *store) markersIn(page *s3.ListObjectVersionsOutput) (markers []backend.Version) {
	for _, m := range page.DeleteMarkers {
		if aws.ToString(m.Key) == s.object {
			markers = append(markers, backend.Version{ID: aws.ToString(m.VersionId), Time: aws.ToTime(m.LastModified), Current: aws.ToBool(m.IsLatest), Deleted: true})
		}
	}
	return markers
}

// placeOf finds where a delete marker belongs among the versions. The SDK lists the two kinds apart, and times are
// in whole seconds, so where they tie the server is asked what follows the marker.
func (s *store) placeOf(ctx context.Context, c *clients, marker backend.Version, versions []backend.Version) int {
	if marker.Current {
		return 0
	}
	byTime := slices.IndexFunc(versions, func(v backend.Version) bool { return !v.Current && !v.Time.After(marker.Time) })
	if byTime < 0 {
		return len(versions)
	}
	if !versions[byTime].Time.Equal(marker.Time) {
		return byTime
	}
	page, err := c.s3.ListObjectVersions(ctx, &s3.ListObjectVersionsInput{
		Bucket: &s.name, Prefix: &s.object, KeyMarker: &s.object, VersionIdMarker: &marker.ID, MaxKeys: aws.Int32(1),
	})
	if err != nil {
		return byTime
	}
	older := slices.Concat(s.versionsIn(page), s.markersIn(page))
	if len(older) == 0 {
		return len(versions)
	}
	return max(byTime, slices.IndexFunc(versions, func(v backend.Version) bool { return v.ID == older[0].ID }))
}

func (s *store) ReadVersion(ctx context.Context, id string) ([]byte, error) {
	c, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	found, err := s.get(ctx, c, s.object, &id)
	switch {
	case id == "", errorCode(err) == "NoSuchVersion", err == nil && !found.exists:
		return nil, fmt.Errorf("%s has no version %q", s.Location(), id)
	case err != nil:
		return nil, failure(fmt.Sprintf("read version %q of %s", id, s.Location()), err)
	}
	return found.data, nil
}
