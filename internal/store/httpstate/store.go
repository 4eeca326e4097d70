package httpstate

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

type store struct {
	*client
	update, lock, unlock endpoint
	lockingUnstated      bool
}

const stateTheLocking = "add lock_address and unlock_address to its query, or lock=false if nobody locks it"

func (s *store) Location() string { return location(s.update.url) }

func (s *store) Caveats() []string {
	switch {
	case s.lockingUnstated:
		return []string{fmt.Sprintf("%v, so %s is not locked, and can be created but not overwritten", backend.ErrLockingUnstated, s.Location())}
	case s.lock.url == nil:
		return []string{s.Location() + " has no lock_address, so nothing keeps Terraform out. It is compared just before the write, which leaves a short gap"}
	}
	return nil
}

func (s *store) Read(ctx context.Context) (data []byte, err error) {
	err = s.retry(ctx, s.retries, func() error {
		data, err = s.get(ctx)
		return err
	})
	if err == nil && len(data) == 0 {
		return nil, fmt.Errorf("%w at %s", backend.ErrNoState, s.Location())
	}
	return data, err
}

// get returns no bytes where there is no state.
func (s *store) get(ctx context.Context) ([]byte, error) {
	a, err := s.send(ctx, endpoint{http.MethodGet, s.update.url}, nil)
	switch {
	case err != nil:
		return nil, err
	case a.status == http.StatusNoContent, a.status == http.StatusNotFound:
		return nil, nil
	case a.status != http.StatusOK:
		return nil, a.refusal()
	}
	if claimed, err := base64.StdEncoding.DecodeString(a.header.Get("Content-MD5")); err == nil && len(claimed) == md5.Size {
		if [md5.Size]byte(claimed) != md5.Sum(a.body) {
			return nil, &failure{error: fmt.Errorf("%s: the answer does not match its Content-MD5, so it was damaged on the way or on the server", a.request), transient: true}
		}
	}
	return a.body, nil
}

type session struct {
	store *store
	info  backend.LockInfo
	last  []byte
	ended bool
}

func (s *session) Read(ctx context.Context) ([]byte, error) {
	data, err := s.store.Read(ctx)
	if err == nil || errors.Is(err, backend.ErrNoState) {
		s.last = data
	}
	return data, err
}

// Write reads before each attempt, as the protocol has no conditional write. That also makes repeating one safe.
func (s *session) Write(ctx context.Context, data []byte) error {
	if s.ended {
		return backend.LockLost(s.store.Location())
	}
	if s.store.lockingUnstated && len(s.last) > 0 {
		return fmt.Errorf("%w: %s", backend.ErrLockingUnstated, stateTheLocking)
	}
	if err := s.store.Admit(s.last, data); err != nil {
		return err
	}
	var mayHaveLanded bool
	err := s.store.retry(ctx, s.store.retries, func() error {
		stored, err := s.store.get(ctx)
		switch {
		case err != nil:
			return err
		case mayHaveLanded && bytes.Equal(stored, data):
			return nil
		case bytes.Equal(stored, s.last):
			err = s.post(ctx, data)
			if mayHaveLanded && errors.As(err, new(*backend.LockedError)) {
				return backend.OutcomeUnknown(s.store.Location())
			}
			mayHaveLanded = mayHaveLanded || unsure(err)
			return err
		case mayHaveLanded:
			return backend.OutcomeUnknown(s.store.Location())
		}
		return backend.Changed(s.store.Location())
	})
	if err == nil {
		s.last = data
	}
	return err
}

func (s *session) post(ctx context.Context, data []byte) error {
	address := *s.store.update.url
	if s.store.lock.url != nil {
		query := address.Query()
		query.Set("ID", s.info.ID)
		address.RawQuery = query.Encode()
	}
	a, err := s.store.send(ctx, endpoint{s.store.update.method, &address}, data)
	if err != nil {
		return err
	}
	switch a.status {
	case http.StatusOK, http.StatusCreated, http.StatusNoContent:
		return nil
	case http.StatusConflict, http.StatusLocked:
		if holder := s.store.holder(a.body); holder != nil || a.status == http.StatusLocked {
			return &backend.LockedError{Location: s.store.Location(), Holder: holder}
		}
	}
	return a.refusal()
}

func (s *session) Unlock(ctx context.Context) error {
	if s.ended {
		return nil
	}
	s.ended = true
	if s.store.lock.url == nil {
		return nil
	}
	return s.store.giveUp(ctx, s.info)
}
