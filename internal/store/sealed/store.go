package sealed

import (
	"context"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// Workspaces are a driver's workspaces, whose states a root module encrypts.
type Workspaces struct {
	// Workspaces are the driver's own.
	backend.Workspaces
	Root tfrun.Root
}

// Store implements backend.Workspaces. A key may depend on the workspace's name.
func (w *Workspaces) Store(workspace string) (backend.Store, error) {
	native, err := w.Workspaces.Store(workspace)
	if err != nil {
		return nil, err
	}
	root := w.Root
	root.Workspace = workspace
	return Wrap(native, NewKeys(tfrun.NewCipher(root))), nil
}

// Store is what Wrap returns.
type Store interface {
	backend.Store
	// Native is the driver's store, which holds the ciphertext.
	Native() backend.Store
	Keys() *Keys
}

// Wrap returns a Store that shows its locks and keeps versions if native does.
func Wrap(native backend.Store, keys *Keys) Store {
	s := &store{native: native, keys: keys}
	locks, showsLocks := native.(backend.LockKeeper)
	keeper, keepsVersions := native.(backend.VersionKeeper)
	kept := versions{VersionKeeper: keeper, keys: keys}
	switch {
	case showsLocks && keepsVersions:
		return &struct {
			*store
			backend.LockKeeper
			versions
		}{s, locks, kept}
	case showsLocks:
		return &struct {
			*store
			backend.LockKeeper
		}{s, locks}
	case keepsVersions:
		return &struct {
			*store
			versions
		}{s, kept}
	}
	return s
}

type store struct {
	native backend.Store
	keys   *Keys
}

func (s *store) Native() backend.Store { return s.native }

func (s *store) Keys() *Keys { return s.keys }

func (s *store) Location() string { return s.native.Location() }

// Encrypted keeps what was decrypted from being stored in the clear.
func (s *store) Encrypted() bool { return true }

// Caveats implements backend.Caveated.
func (s *store) Caveats() []string { return backend.CaveatsOf(s.native) }

// Unregistered implements backend.Registrar.
func (s *store) Unregistered(ctx context.Context) bool {
	registrar, ok := s.native.(backend.Registrar)
	return ok && registrar.Unregistered(ctx)
}

// Decrypt implements backend.Decrypter.
func (s *store) Decrypt(ctx context.Context, data []byte) ([]byte, error) {
	return s.keys.Decrypt(ctx, data)
}

func (s *store) Read(ctx context.Context) ([]byte, error) {
	stored, err := s.native.Read(ctx)
	if err != nil {
		return nil, err
	}
	return s.open(ctx, stored)
}

func (s *store) open(ctx context.Context, stored []byte) ([]byte, error) {
	plain, err := s.keys.Open(ctx, stored)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Location(), err)
	}
	return plain, nil
}

func (s *store) Lock(ctx context.Context, info backend.LockInfo) (backend.Session, error) {
	held, err := s.native.Lock(ctx, info)
	if err != nil {
		return nil, err
	}
	return &session{store: s, held: held}, nil
}

// versions decrypts a store's own versions with the present keys.
type versions struct {
	backend.VersionKeeper
	keys *Keys
}

func (v versions) ReadVersion(ctx context.Context, id string) ([]byte, error) {
	stored, err := v.VersionKeeper.ReadVersion(ctx, id)
	if err != nil {
		return nil, err
	}
	return v.keys.Decrypt(ctx, stored)
}
