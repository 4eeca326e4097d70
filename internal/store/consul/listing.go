package consul

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/consul/api"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// partOfState matches the keys of a state's chunks, and of its lock's holder.
var partOfState = lazy.Regexp(`/(\.lockinfo|tfstate\.[0-9a-f]{32}/\d+)$`)

// Stored implements backend.Lister. Names are keys, such as team/app-env:prod.
func (w *workspaces) Stored(ctx context.Context, prefix string) (found []backend.Stored, err error) {
	var keys []string
	var meta *api.QueryMeta
	err = w.agent.retry(ctx, func(client *api.Client) (err error) {
		keys, meta, err = client.KV().Keys(prefix, "", consistent(ctx))
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		if partOfState().MatchString(key) {
			continue
		}
		key, isLock := strings.CutSuffix(key, "/.lock")
		path, workspace, _ := strings.Cut(key, workspaceInfix)
		if path == "" || !backend.IsWorkspaceName(workspace) || workspace == backend.DefaultWorkspace {
			path = key
			workspace = backend.DefaultWorkspace
		}
		atPath := *w
		atPath.path = path
		store := &store{workspaces: &atPath, workspace: workspace, key: key}
		found = append(found, backend.Stored{
			Name: key, Store: store, Path: path, Query: backend.WorkspaceQuery(workspace), IsState: isLock, MayBeAbsent: isLock,
		})
	}
	if meta.ResultsFilteredByACLs {
		return found, fmt.Errorf("%w: Consul left out keys that the token may not read", backend.ErrDenied)
	}
	return found, nil
}
