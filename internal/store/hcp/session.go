package hcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/tfsurgeon/tfsurgeon/internal/base/backoff"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

type session struct {
	store *store
	info  backend.LockInfo
	// held is nil before the lock is taken, and once it is released.
	held *claim
	// isMissing means that there was no workspace to lock.
	isMissing bool
	// version and data are what was last read or written. Both are empty for no state.
	version string
	data    []byte
}

func (s *session) Read(ctx context.Context) ([]byte, error) {
	w, err := s.store.workspace(ctx)
	if s.isMissing && errors.Is(err, errNoWorkspace) {
		return nil, backend.ErrNoState
	}
	if err != nil {
		return nil, err
	}
	current, err := s.store.current(ctx, w)
	if err != nil {
		return nil, err
	}
	data, err := s.store.download(ctx, current)
	if err == nil || errors.Is(err, backend.ErrNoState) {
		s.version = current.ID
		s.data = data
	}
	return data, err
}

func (s *session) Write(ctx context.Context, data []byte) error {
	if err := s.store.Admit(s.data, data); err != nil {
		return err
	}
	if !s.isMissing {
		return s.write(ctx, data)
	}
	err := s.create(ctx)
	if err == nil {
		err = s.write(ctx, data)
	}
	if err != nil && s.isLeftEmpty(ctx) {
		return fmt.Errorf("%w\nThe workspace %s was created, and is left empty. Repeat the command to fill it, or delete it", err, s.store.location)
	}
	return err
}

// isLeftEmpty asks the server, since a request that failed may have taken effect.
func (s *session) isLeftEmpty(ctx context.Context) bool {
	ctx, cancel := backend.Detach(ctx)
	defer cancel()
	probe := session{store: s.store}
	_, err := probe.Read(ctx)
	return errors.Is(err, backend.ErrNoState)
}

func (s *session) write(ctx context.Context, data []byte) error {
	for attempt := 0; ; attempt++ {
		w, err := s.checkUnchanged(ctx)
		if err != nil && attempt > 0 {
			return s.settle(ctx, data, backend.OutcomeUnknown(s.store.location))
		}
		if err != nil {
			return err
		}
		id, err := s.store.upload(ctx, w, s.data, data)
		if err == nil {
			s.version = id
			s.data = data
			return nil
		}
		failure := fmt.Errorf("writing %s: %w", s.store.location, deniedIfHidden(err))
		// A lost answer is the only failure that may pass. What was sent may have been stored.
		isLost := backend.Unreachable(err) || errors.Is(err, backend.ErrTimeout) || rest.Status(err) >= http.StatusInternalServerError
		if !isLost || attempt+1 == backoff.Usual.Attempts || backoff.Pause(ctx, backoff.Usual.Delay(attempt)) != nil {
			return s.settle(ctx, data, failure)
		}
	}
}

// create makes the workspace and locks it. Whoever got there first is met by the lock, or by checkUnchanged.
func (s *session) create(ctx context.Context) error {
	_, createErr := rest.Retry(ctx, func() error { return s.store.organization.create(ctx, s.store.name) })
	w, err := s.store.workspace(ctx)
	if err != nil && createErr != nil {
		return fmt.Errorf("creating %s: %w", s.store.location, createErr)
	}
	if err != nil {
		return err
	}
	s.isMissing = false
	return s.lock(ctx, w)
}

// checkUnchanged stands in for a conditional write. The lock may have been forced open during a long plan,
// and the server lets every process with our token write under it.
func (s *session) checkUnchanged(ctx context.Context) (workspace, error) {
	w, err := s.store.workspace(ctx)
	if err != nil {
		return w, err
	}
	if s.held == nil || !s.held.isOn(w) {
		return w, backend.LockLost(s.store.location)
	}
	current, err := s.store.current(ctx, w)
	if err == nil && current.ID != s.version {
		return w, backend.Changed(s.store.location)
	}
	return w, err
}

// settle returns failure, unless the write was stored all the same.
func (s *session) settle(ctx context.Context, data []byte, failure error) error {
	ctx, cancel := backend.Detach(ctx)
	defer cancel()
	probe := session{store: s.store}
	stored, err := probe.Read(ctx)
	switch {
	case err != nil && !errors.Is(err, backend.ErrNoState):
		return fmt.Errorf("a write may have been stored, but its answer was lost: %w", err)
	case !bytes.Equal(stored, data):
		return failure
	}
	s.version = probe.version
	s.data = data
	return nil
}
