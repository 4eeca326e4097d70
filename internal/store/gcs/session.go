package gcs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

type session struct {
	store *store
	held  generation // of the lock; absent once released
	seen  generation // of the state, as last read or written
}

func (s *session) Read(ctx context.Context) ([]byte, error) {
	data, found, err := s.store.fetch(ctx, absent)
	if err != nil {
		return nil, err
	}
	s.seen = found
	if len(data) == 0 {
		return nil, backend.ErrNoState
	}
	return data, nil
}

func (s *session) Write(ctx context.Context, data []byte) error {
	u, err := s.prepare(ctx, data)
	if err != nil {
		return err
	}
	created, unsure, err := s.store.bucket.upload(ctx, u)
	refused := rest.Status(err) == http.StatusPreconditionFailed
	switch {
	case err == nil:
		s.seen = created
		return nil
	case unsure:
		detached, cancel := backend.Detach(ctx)
		defer cancel()
		stored, found, readErr := s.store.fetch(detached, absent)
		switch {
		case readErr != nil:
			return fmt.Errorf("a write may have been stored, but its answer was lost: %w", readErr)
		case bytes.Equal(stored, data):
			s.seen = found
			return nil
		case refused:
			return backend.OutcomeUnknown(s.store.location)
		}
	case refused:
		return backend.Changed(s.store.location)
	}
	return fmt.Errorf("writing %s: %w", s.store.location, err)
}

func (s *session) prepare(ctx context.Context, data []byte) (u upload, err error) {
	b := s.store.bucket
	// The server does not enforce the lock, and someone may have forced it open during a long plan.
	_, lock, err := s.store.readLock(ctx)
	if err != nil {
		return u, fmt.Errorf("reading the lock of %s: %w", s.store.location, err)
	}
	if lock == absent || lock != s.held {
		return u, backend.LockLost(s.store.location)
	}
	u = upload{name: s.store.state, data: data, replaces: s.seen, kmsKey: b.kmsKey}
	u.header, err = b.keyHeaders()
	if err != nil {
		return u, err
	}
	// Reading needs no KMS key, so nothing else would notice that a URL left it out.
	if b.bare && u.kmsKey == "" && u.header == nil {
		u.kmsKey, err = s.store.KMSKey(ctx)
	}
	return u, err
}

func (s *session) Unlock(ctx context.Context) error {
	if s.held == absent {
		return nil
	}
	ctx, cancel := backend.Detach(ctx)
	defer cancel()
	if err := s.store.Release(ctx, s.held.String()); err != nil && !errors.Is(err, backend.ErrNoSuchLock) {
		return backend.StillLocked(err, s.held.String())
	}
	s.held = absent
	return nil
}
