package gcs

import (
	"context"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// Stored implements backend.Lister. Names are those of the objects, such as PREFIX/default.tfstate.
func (b *bucket) Stored(ctx context.Context, prefix string) (found []backend.Stored, err error) {
	objects, err := b.list(ctx, url.Values{"prefix": {prefix}})
	if err != nil {
		return nil, fmt.Errorf("listing gs://%s/%s: %w", b.name, prefix, err)
	}
	for _, o := range objects {
		if strings.HasSuffix(o.Name, "/") {
			continue
		}
		stored := backend.Stored{Name: o.Name, Size: o.Size}
		if stem, isLock := strings.CutSuffix(o.Name, lockSuffix); isLock {
			stored = backend.Stored{Name: stem + stateSuffix, MayBeAbsent: true}
		}
		folder, file := path.Split(stored.Name)
		workspace, isState := strings.CutSuffix(file, stateSuffix)
		if isState && backend.IsWorkspaceName(workspace) && cleanPrefix(folder) == folder {
			inFolder := *b
			inFolder.prefix = folder
			stored.Store, _ = inFolder.Store(workspace) // The name has been checked.
			stored.Path = prefixInURL(folder)
			stored.Query = backend.WorkspaceQuery(workspace)
		}
		found = append(found, stored)
	}
	return found, nil
}

// prefixInURL keeps the final slash only where the prefix would be taken for an object.
func prefixInURL(prefix string) string {
	if strings.HasSuffix(prefix, stateSuffix+"/") {
		return prefix
	}
	return strings.TrimSuffix(prefix, "/")
}

func storedInFolder(folder string, _ url.Values) (backend.Stored, error) {
	return backend.Stored{Name: path.Join(folder, backend.DefaultWorkspace+stateSuffix), Path: prefixInURL(cleanPrefix(folder))}, nil
}
