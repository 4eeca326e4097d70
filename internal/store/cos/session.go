package cos

import (
	"bytes"
	"context"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

type session struct {
	store *store
	// lock is the content of our lock file. It is nil once that is released.
	lock []byte
	// hasTag means that the tag could not be given back after locking.
	hasTag bool
	// seen is the state as last read or written.
	seen []byte
}

func (s *session) Read(ctx context.Context) ([]byte, error) {
	found, err := s.store.fetch(ctx)
	if err != nil {
		return nil, err
	}
	data, err := s.store.stateIn(found)
	s.seen = data
	return data, err
}

func (s *session) Write(ctx context.Context, data []byte) error {
	// The server does not enforce the lock, and someone may have forced it open during a long plan.
	lock, err := s.store.readLock(ctx)
	if err != nil {
		return err
	}
	if s.lock == nil || !bytes.Equal(lock.data, s.lock) {
		return backend.LockLost(s.store.Location())
	}
	stored, err := s.store.fetch(ctx)
	if err != nil {
		return err
	}
	if !bytes.Equal(stored.data, s.seen) {
		return backend.Changed(s.store.Location())
	}
	err = s.store.bucket.replace(ctx, s.store.object, stored, data)
	if hasCode(err, codeObjectExists) {
		return backend.Changed(s.store.Location())
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", s.store.Location(), err)
	}
	s.seen = data
	return nil
}

func (s *session) Unlock(ctx context.Context) error {
	if s.lock == nil {
		return nil
	}
	ctx, cancel := backend.Detach(ctx)
	defer cancel()
	var tagErr error
	if s.hasTag {
		tagErr = s.store.deleteTag(ctx)
	}
	if err := s.store.removeLock(ctx, s.lock); err != nil {
		return backend.StillLocked(err, md5Of(s.lock))
	}
	s.lock = nil
	if tagErr != nil {
		return backend.StillLocked(tagErr, s.store.tagID())
	}
	return nil
}
