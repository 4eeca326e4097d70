package backend

import (
	"context"
	"net/url"
	"slices"
)

// Workspaces is a backend that keeps a state for each workspace.
type Workspaces interface {
	// List names the workspaces that exist, sorted, including DefaultWorkspace.
	List(ctx context.Context) ([]string, error)
	// Store returns a workspace's store without creating anything.
	Store(workspace string) (Store, error)
}

// DefaultWorkspace is the workspace that always exists.
const DefaultWorkspace = "default"

// WithDefault turns the names that a store found into the answer of List.
func WithDefault(names []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(append(names, DefaultWorkspace))))
}

// IsWorkspaceName reports whether Terraform accepts a name, and it cannot lead out of a folder.
func IsWorkspaceName(name string) bool {
	return name != "" && name != "." && name != ".." && url.PathEscape(name) == name
}
