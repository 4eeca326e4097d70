package hcp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// single is a block or a URL that names one workspace.
type single struct {
	*organization
	remoteName string
	// localName is what Terraform calls it: its own name under a cloud block, and default under the remote backend.
	localName string
}

func newSingle(o *organization, remoteName, localName string) (backend.Workspaces, error) {
	if err := checkName("workspace", remoteName); err != nil {
		return nil, err
	}
	return &single{organization: o, remoteName: remoteName, localName: localName}, nil
}

// OnlyWorkspace implements backend.Pinned.
func (s *single) OnlyWorkspace() string {
	if s.isRemoteBackend {
		return backend.DefaultWorkspace
	}
	return s.remoteName
}

func (s *single) List(ctx context.Context) ([]string, error) {
	if _, err := s.store(s.remoteName).workspace(ctx); err != nil {
		return nil, err
	}
	return []string{s.localName}, nil
}

func (s *single) Store(workspace string) (backend.Store, error) {
	store := s.store(s.remoteName)
	if workspace != s.localName && workspace != backend.DefaultWorkspace {
		return nil, fmt.Errorf("%s is a single workspace, and has no workspace %q in it", store.location, workspace)
	}
	return store, nil
}

// group is a block that chooses its workspaces by tags or by a prefix. It has no default workspace.
type group struct {
	*organization
	prefix string
}

// HasNoDefault implements backend.NamedOnly.
func (*group) HasNoDefault() {}

func (g *group) List(ctx context.Context) ([]string, error) {
	found, err := g.matching(ctx, g.prefix)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, remoteName := range found {
		name, hasPrefix := strings.CutPrefix(remoteName, g.prefix)
		if hasPrefix && name != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func (g *group) Store(workspace string) (backend.Store, error) {
	remoteName := g.prefix + strings.TrimPrefix(workspace, g.prefix)
	if err := checkName("workspace", remoteName); err != nil {
		return nil, err
	}
	store := g.store(remoteName)
	store.isUnchosen = workspace == backend.DefaultWorkspace
	return store, nil
}
