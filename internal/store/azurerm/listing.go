package azurerm

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/lease"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// Stored implements backend.Lister. A workspace's state is a blob like any other.
func (w *states) Stored(ctx context.Context, prefix string) (found []backend.Stored, err error) {
	blobs, err := w.account.listAll(ctx, prefix, container.ListBlobsInclude{})
	if err != nil {
		err = fmt.Errorf("listing %s: %w", w.location(prefix), err)
	}
	for _, item := range blobs {
		isLeased := value(value(item.Properties).LeaseStatus) == lease.StatusTypeLocked
		found = append(found, backend.Stored{
			Name: *item.Name, Store: w.blob(*item.Name), Path: *item.Name, Size: sizeOf(item), IsState: isLeased && sizeOf(item) == 0, MayBeAbsent: sizeOf(item) == 0,
		})
	}
	return found, err
}

func spotOf(stored backend.Stored, _ url.Values) backend.Spot {
	key, workspace, _ := strings.Cut(stored.Name, workspaceMark)
	if key != "" && backend.IsWorkspaceName(workspace) {
		return backend.Spot{Path: key, Workspace: workspace}
	}
	return backend.Spot{Path: stored.Name, Workspace: backend.DefaultWorkspace}
}
