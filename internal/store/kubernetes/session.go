package kubernetes

import (
	"bytes"
	"context"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// session is a held Lease.
type session struct {
	store    *store
	id       string
	seen     []byte // the state, as last read or written
	unlocked bool
}

func (s *session) Read(ctx context.Context) ([]byte, error) {
	_, data, err := s.store.fetch(ctx)
	if err != nil {
		return nil, err
	}
	s.seen = data
	if len(data) == 0 {
		return nil, backend.ErrNoState
	}
	return data, nil
}

func (s *session) Write(ctx context.Context, data []byte) error {
	location := s.store.Location()
	contents, err := cut(data)
	if err != nil {
		return fmt.Errorf("the new state for %s is %w", location, err)
	}
	// The server does not enforce the lock, and someone may have forced it open during a long plan.
	lease, err := s.store.readLease(ctx)
	if err != nil {
		return err
	}
	if s.unlocked || !isHeldBy(lease, s.id) {
		return backend.LockLost(location)
	}
	// Comparing content, and not versions, covers every piece and overlooks a change of annotations.
	found, stored, err := s.store.fetch(ctx)
	if err != nil {
		return err
	}
	if !bytes.Equal(stored, s.seen) {
		return backend.Changed(location)
	}
	if err := s.store.checkReadable(found, len(contents)); err != nil {
		return err
	}
	w := &write{store: s.store, found: found, contents: contents}
	if err := w.run(ctx, data); err != nil {
		return err
	}
	s.seen = data
	return nil
}

func (s *session) Unlock(ctx context.Context) error {
	if s.unlocked {
		return nil
	}
	ctx, cancel := backend.Detach(ctx)
	defer cancel()
	if _, err := s.store.release(ctx, s.id); err != nil {
		return backend.StillLocked(err, s.id)
	}
	s.unlocked = true
	return nil
}
