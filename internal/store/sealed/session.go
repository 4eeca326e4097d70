package sealed

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/envelope"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// session is the driver's held lock.
type session struct {
	store *store
	held  backend.Session
	// plain and stored are the two forms of what was last read or written. Both are nil for no state.
	plain, stored []byte
}

func (s *session) Read(ctx context.Context) ([]byte, error) {
	stored, err := s.held.Read(ctx)
	if errors.Is(err, backend.ErrNoState) {
		s.plain = nil
		s.stored = nil
	}
	if err != nil {
		return nil, err
	}
	s.stored = stored
	s.plain, err = s.store.open(ctx, stored)
	return s.plain, err
}

// Holds implements backend.Comparer. It compares ciphertext, and so needs no key.
func (s *session) Holds(ctx context.Context, data []byte) (bool, error) {
	if len(data) > 0 && bytes.Equal(data, s.plain) {
		data = s.stored
	}
	return backend.Holds(ctx, s.held, data)
}

// Seal implements backend.Sealer. It returns ciphertext as it is, so that a copy in the journal can be put back.
func (s *session) Seal(ctx context.Context, data []byte) ([]byte, error) {
	if envelope.Is(data) {
		return data, nil
	}
	// A state that is still stored in the clear is encrypted like any other.
	if bytes.Equal(data, s.plain) && !isState(s.stored) {
		return s.stored, nil
	}
	stored, err := s.store.keys.Encrypt(ctx, data)
	wasInTheClear := len(s.stored) == 0 || isState(s.stored)
	if errors.Is(err, ErrInTheClear) && wasInTheClear {
		return data, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot encrypt %s: %w", s.store.Location(), err)
	}
	return stored, nil
}

func (s *session) Write(ctx context.Context, data []byte) error {
	stored, err := s.Seal(ctx, data)
	if err != nil {
		return err
	}
	if checker, ok := s.store.native.(backend.WriteChecker); ok {
		if err := checker.Admit(s.stored, stored); err != nil {
			return err
		}
	}
	if err := s.held.Write(ctx, stored); err != nil {
		return err
	}
	s.plain = data
	s.stored = stored
	return nil
}

func (s *session) Unlock(ctx context.Context) error { return s.held.Unlock(ctx) }
