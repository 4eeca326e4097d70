package cos

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// List names only the workspaces that have an object with this key. Terraform also takes any other state below the prefix for one.
func (b *bucket) List(ctx context.Context) ([]string, error) {
	folder := strings.TrimLeft(path.Clean("/"+b.prefix)+"/", "/")
	objects, err := b.list(ctx, folder)
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", objectURL(b.name, folder), err)
	}
	var names []string
	for _, o := range objects {
		name, _, _ := strings.Cut(strings.TrimPrefix(o.Key, folder), "/")
		if backend.IsWorkspaceName(name) && o.Key == objectName(b.prefix, name, b.key) {
			names = append(names, name)
		}
	}
	return backend.WithDefault(names), nil
}

// Stored implements backend.Lister. Names are those of the objects.
func (b *bucket) Stored(ctx context.Context, prefix string) ([]backend.Stored, error) {
	objects, err := b.list(ctx, prefix)
	if err != nil {
		err = fmt.Errorf("listing %s: %w", objectURL(b.name, prefix), err)
	}
	listed := map[string]bool{}
	for _, o := range objects {
		listed[o.Key] = true
	}
	var found []backend.Stored
	for _, o := range objects {
		name, isLock := strings.CutSuffix(o.Key, lockSuffix)
		if name == "" || strings.HasSuffix(name, "/") {
			continue
		}
		stored := backend.Stored{Name: name, Path: name, Size: o.Size, IsState: isLock, MayBeAbsent: isLock}
		if isObjectName(name) {
			spot := spotOf(name, listed)
			stored.Store = &store{bucket: b, object: name}
			stored.Path = spot.Path
			stored.Query = backend.WorkspaceQuery(spot.Workspace)
		}
		found = append(found, stored)
	}
	return found, err
}

// spotOf takes PREFIX/NAME/KEY for a workspace if PREFIX/KEY is listed too, as Terraform would in that state's root module.
// Nothing else tells a workspace from a folder.
func spotOf(name string, listed map[string]bool) backend.Spot {
	folder := path.Dir(name)
	workspace := path.Base(folder)
	defaultState := path.Join(path.Dir(folder), path.Base(name))
	canBeWorkspace := backend.IsWorkspaceName(workspace) && workspace != backend.DefaultWorkspace
	if canBeWorkspace && listed[defaultState] {
		return backend.Spot{Path: defaultState, Workspace: workspace}
	}
	return backend.Spot{Path: name, Workspace: backend.DefaultWorkspace}
}
