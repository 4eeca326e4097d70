package azurerm

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// A version's ID is one of these and Azure's own ID, since both kinds are timestamps.
const (
	snapshotKind = "snapshot-"
	versionKind  = "version-"
)

// store is one workspace's blob.
type store struct {
	account        *account
	name, location string
	takeSnapshots  bool
}

// content is a blob as downloaded. One that does not exist has no ETag.
type content struct {
	data     []byte
	etag     azcore.ETag
	metadata metadata
}

func (s *store) Location() string { return s.location }

func (s *store) send(ctx context.Context, request func(*blockblob.Client) error) (unsure bool, err error) {
	return s.account.send(ctx, func(client *container.Client) error { return request(client.NewBlockBlobClient(s.name)) })
}

func (s *store) Read(ctx context.Context) ([]byte, error) {
	found, err := s.download(ctx, "")
	if err == nil && len(found.data) == 0 {
		return nil, backend.ErrNoState
	}
	return found.data, err
}

// download reads a version, or the blob itself if that is empty.
func (s *store) download(ctx context.Context, version string) (found content, err error) {
	_, err = s.send(ctx, func(client *blockblob.Client) (err error) {
		if id, ok := strings.CutPrefix(version, snapshotKind); ok {
			client, err = client.WithSnapshot(id)
		} else if id, ok := strings.CutPrefix(version, versionKind); ok {
			client, err = client.WithVersionID(id)
		}
		if err != nil {
			return err
		}
		header := http.Header{}
		rest.AcceptGzip(header)
		var response *http.Response
		compressible := policy.WithHTTPHeader(ctx, header)
		answer, err := client.DownloadStream(policy.WithCaptureResponse(compressible, &response), nil)
		if err != nil {
			return err
		}
		defer answer.Body.Close()
		found = content{etag: value(answer.ETag), metadata: newMetadata(answer.Metadata)}
		found.data, err = rest.ReadBody(response, answer.Body)
		return err
	})
	if hasCode(err, bloberror.BlobNotFound) {
		return content{}, nil
	}
	if err != nil {
		return content{}, fmt.Errorf("reading %s: %w", s.location, err)
	}
	return found, nil
}

func (s *store) Versions(ctx context.Context) ([]backend.Version, error) {
	blobs, err := s.account.list(ctx, s.name, container.ListBlobsInclude{Snapshots: true, Versions: true})
	if err != nil {
		return nil, fmt.Errorf("listing the versions of %s: %w", s.location, err)
	}
	var versions []backend.Version
	for _, item := range blobs {
		kind := snapshotKind
		id := value(item.Snapshot)
		if id == "" {
			kind = versionKind
			id = value(item.VersionID)
		}
		if taken, err := time.Parse(time.RFC3339Nano, id); err == nil && *item.Name == s.name {
			versions = append(versions, backend.Version{
				ID: kind + id, Time: taken, Size: *item.Properties.ContentLength, Current: kind == versionKind && value(item.IsCurrentVersion),
			})
		}
	}
	slices.SortFunc(versions, func(a, b backend.Version) int { return b.Time.Compare(a.Time) })
	return versions, nil
}

func (s *store) ReadVersion(ctx context.Context, id string) ([]byte, error) {
	// Checked here, because the SDK would read the current state for an empty ID.
	kind, stamp, _ := strings.Cut(id, "-")
	if _, err := time.Parse(time.RFC3339Nano, stamp); err == nil && (kind+"-" == snapshotKind || kind+"-" == versionKind) {
		if found, err := s.download(ctx, id); err != nil || len(found.data) > 0 {
			return found.data, err
		}
	}
	return nil, fmt.Errorf("%s has no version %q", s.location, id)
}
