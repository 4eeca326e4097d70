package gcs

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// lockedError adds the generation, which is the only ID that Terraform's force-unlock takes.
type lockedError struct {
	*backend.LockedError
	generation generation
}

func (e lockedError) Error() string {
	return fmt.Sprintf("%v (Terraform knows this lock as %s)", e.LockedError, e.generation)
}

func (e lockedError) Unwrap() error { return e.LockedError }

func (s *store) Lock(ctx context.Context, info backend.LockInfo) (backend.Session, error) {
	info.Path = "gs://" + s.bucket.name + "/" + s.lock
	body, err := json.Marshal(info)
	if err != nil {
		return nil, err
	}
	lingering, stop := backend.WithGrace(ctx)
	defer stop()
	created, unsure, err := s.bucket.upload(lingering, upload{name: s.lock, data: body, replaces: absent})
	held := rest.Status(err) == http.StatusPreconditionFailed
	if err == nil {
		return backend.UnlockIfCancelled(ctx, &session{store: s, held: created})
	}
	if !held && !unsure {
		return nil, fmt.Errorf("locking %s: %w", s.location, err)
	}

	// The object that is there may be ours, from an attempt whose answer was lost.
	detached, cancel := backend.Detach(ctx)
	defer cancel()
	stored, found, readErr := s.readLock(detached)
	switch {
	case readErr != nil && unsure:
		return nil, fmt.Errorf("locking %s: %w. The lock may have been taken: look with `tfsurgeon lock`", s.location, readErr)
	case unsure && bytes.Equal(stored, body):
		return backend.UnlockIfCancelled(ctx, &session{store: s, held: found})
	case found != absent:
		return nil, lockedError{&backend.LockedError{Location: s.location, Holder: backend.ParseLockInfo(stored)}, found}
	case held:
		return nil, &backend.LockedError{Location: s.location}
	}
	return nil, fmt.Errorf("locking %s: %w", s.location, err)
}

func (s *store) readLock(ctx context.Context) ([]byte, generation, error) {
	return s.bucket.download(ctx, s.lock, absent, nil)
}

func (s *store) Locks(ctx context.Context) ([]backend.HeldLock, error) {
	body, found, err := s.readLock(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading the lock of %s: %w", s.location, err)
	}
	if found == absent {
		return nil, nil
	}
	return []backend.HeldLock{{
		ID: found.String(), Kind: "lock file", Holder: backend.ParseLockInfo(body),
		Liveness: backend.Unknown, Evidence: "a lock file outlives its holder",
	}}, nil
}

// Release takes the generation, or the ID inside the lock.
func (s *store) Release(ctx context.Context, id string) error {
	body, found, err := s.readLock(ctx)
	if err == nil {
		holder := backend.ParseLockInfo(body)
		if found == absent || (id != found.String() && (holder == nil || id != holder.ID)) {
			return backend.ErrNoSuchLock
		}
		err = s.bucket.remove(ctx, s.lock, found)
	}
	if err != nil {
		return fmt.Errorf("releasing lock %q of %s: %w", id, s.location, err)
	}
	return nil
}
