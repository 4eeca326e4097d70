package local

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// Workspaces is a root module's local backend. Both paths are absolute.
type Workspaces struct {
	Path string // the default workspace's state
	Dir  string // holds a folder for each other workspace
}

// List names the default workspace and each folder in Dir.
func (w Workspaces) List(context.Context) ([]string, error) {
	entries, err := os.ReadDir(w.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	names := []string{backend.DefaultWorkspace}
	for _, entry := range entries {
		if info, err := os.Stat(filepath.Join(w.Dir, entry.Name())); err == nil && info.IsDir() {
			names = append(names, entry.Name())
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// Store returns a workspace's state file.
func (w Workspaces) Store(workspace string) (backend.Store, error) {
	if workspace == backend.DefaultWorkspace {
		return New(w.Path), nil
	}
	return New(filepath.Join(w.Dir, workspace, DefaultPath)), nil
}

// The names that Terraform uses unless the backend block gives others.
const (
	DefaultPath         = "terraform.tfstate"
	DefaultWorkspaceDir = "terraform.tfstate.d"
)
