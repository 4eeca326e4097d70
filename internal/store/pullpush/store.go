package pullpush

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/sealed"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Module is an initialised root module's workspaces.
type Module struct {
	Root tfrun.Root
	// Reason says why the bridge is used, such as "tfsurgeon has no driver for the oss backend".
	Reason string
	// Encrypted is true if OpenTofu is told how to encrypt the state.
	Encrypted bool
	// Location names a workspace's state.
	Location func(workspace string) string
}

// List implements backend.Workspaces.
func (m *Module) List(ctx context.Context) ([]string, error) {
	names, err := tfrun.NewRemote(m.Root).Workspaces(ctx)
	if err != nil && !errtext.NoWorkspaces(err.Error()) {
		return nil, err
	}
	return backend.WithDefault(names), nil
}

// Store implements backend.Workspaces.
func (m *Module) Store(workspace string) (backend.Store, error) {
	root := m.Root
	root.Workspace = workspace
	keys := sealed.NewKeys(tfrun.NewCipher(root))
	return &store{module: m, root: root, remote: tfrun.NewRemote(root), keys: keys, location: m.Location(workspace)}, nil
}

type store struct {
	module   *Module
	root     tfrun.Root
	remote   *tfrun.Remote
	keys     *sealed.Keys
	location string
	listed   atomic.Bool // the workspace is known to exist
}

func (s *store) Location() string { return s.location }

func (s *store) Caveats() []string {
	return []string{fmt.Sprintf("This state is written with `state push`, because %s. The guarantees are weaker: the lock is held only "+
		"during the push, the file is rewritten without any unknown fields, and the push adds its own step to the serial.", s.module.Reason)}
}

func (s *store) Read(ctx context.Context) ([]byte, error) {
	state, err := s.pull(ctx)
	if err != nil {
		return nil, err
	}
	return state.Bytes(), nil
}

// Lock takes no lock, since Terraform offers none that outlives a command. Write does.
func (s *store) Lock(ctx context.Context, _ backend.LockInfo) (backend.Session, error) {
	return &session{store: s}, ctx.Err()
}

func (s *store) pull(ctx context.Context) (*statefile.State, error) {
	// Pulling a workspace would create it.
	if s.root.Workspace != backend.DefaultWorkspace && !s.listed.Load() {
		names, err := s.module.List(ctx)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(names, s.root.Workspace) {
			return nil, backend.ErrNoState
		}
		s.listed.Store(true)
	}
	data, err := s.remote.Pull(ctx)
	if err != nil {
		return nil, s.explain(err)
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, backend.ErrNoState
	}
	state, err := statefile.Parse(data)
	switch {
	case err != nil:
		return nil, fmt.Errorf("what `state pull` printed for %s is not a state (a wrapper script may have added to it): %w", s.location, err)
	case state.Lineage() == "" && isEmpty(state):
		return nil, backend.ErrNoState
	}
	return state, nil
}

// pullIfAny returns nil where no state is stored.
func (s *store) pullIfAny(ctx context.Context) (*statefile.State, error) {
	state, err := s.pull(ctx)
	if errors.Is(err, backend.ErrNoState) {
		return nil, nil
	}
	return state, err
}
