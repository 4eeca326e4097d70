package backend

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
)

// Workspaces is a backend that keeps a state for each workspace.
type Workspaces interface {
	// List names the workspaces that exist, sorted, including DefaultWorkspace if the backend has one.
	List(ctx context.Context) ([]string, error)
	// Store returns a workspace's store without creating anything.
	Store(workspace string) (Store, error)
}

// Pinned is a Workspaces that has a single workspace, for which DefaultWorkspace stands too.
type Pinned interface {
	// OnlyWorkspace is the value of terraform.workspace in a root module with this backend.
	OnlyWorkspace() string
}

// DefaultWorkspace is the workspace that always exists.
const DefaultWorkspace = "default"

// WithDefault turns the names that a store found into the answer of List.
func WithDefault(names []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(append(names, DefaultWorkspace))))
}

// ListOrFind is List. A role that may not list can still use a workspace whose state it reads, so it is given that one.
func ListOrFind(ctx context.Context, workspaces Workspaces, name string) ([]string, error) {
	names, err := workspaces.List(ctx)
	if !errors.Is(err, ErrDenied) {
		return names, err
	}
	store, storeErr := workspaces.Store(name)
	if storeErr != nil {
		return nil, storeErr
	}
	_, readErr := store.Read(ctx)
	if errors.Is(readErr, ErrDenied) || errors.Is(readErr, ErrNoState) {
		return nil, fmt.Errorf("%w\nNor can workspace %q be read: %s", err, name, readErr.Error())
	}
	return WithDefault([]string{name}), nil // Any other failure comes again at the next read.
}

// IsWorkspaceName reports whether Terraform accepts a name, and it cannot lead out of a folder.
func IsWorkspaceName(name string) bool {
	return name != "" && name != "." && name != ".." && url.PathEscape(name) == name
}

// NamedOnly is Workspaces that have no default one.
type NamedOnly interface {
	HasNoDefault()
}
