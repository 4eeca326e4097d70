package s3

import (
	"context"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// Stored implements backend.Lister. A workspace's state is an object like any other.
func (b *bucket) Stored(ctx context.Context, prefix string) (found []backend.Stored, err error) {
	objects, err := b.list(ctx, prefix, "list the objects in bucket "+b.name)
	for _, object := range objects {
		key, isLock := strings.CutSuffix(aws.ToString(object.Key), ".tflock")
		if key == "" || strings.HasSuffix(key, "/") {
			continue
		}
		stored := backend.Stored{Name: key, Path: key, Size: aws.ToInt64(object.Size), IsState: isLock, MayBeAbsent: isLock}
		if !strings.HasPrefix(key, "/") { // No backend block can name it.
			stored.Store = &store{bucket: b, object: key, lockName: key}
		}
		found = append(found, stored)
	}
	return found, err
}

func (b *bucket) list(ctx context.Context, prefix, purpose string) (objects []types.Object, err error) {
	c, err := b.connect(ctx)
	if err != nil {
		return nil, err
	}
	pages := s3.NewListObjectsV2Paginator(c.s3, &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: &prefix})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return objects, failure(purpose, err)
		}
		objects = append(objects, page.Contents...)
	}
	return objects, nil
}

// workspaceFolder holds the states of all workspaces but the default one. It is "" if they lie at the top of the bucket.
func workspaceFolder(settings url.Values) string {
	if settings.Has("workspace_key_prefix") {
		return settings.Get("workspace_key_prefix")
	}
	return defaultWorkspacePrefix
}

func spotOf(stored backend.Stored, settings url.Values) backend.Spot {
	below, inFolder := strings.CutPrefix(stored.Name, workspaceFolder(settings)+"/")
	workspace, key, hasKey := strings.Cut(below, "/")
	if inFolder && hasKey && backend.IsWorkspaceName(workspace) {
		return backend.Spot{Path: key, Workspace: workspace}
	}
	return backend.Spot{Path: stored.Name, Workspace: backend.DefaultWorkspace}
}
