package watch

import (
	"context"
	"io"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
)

type lockedStore struct {
	backend.Store
	backend.LockKeeper
	locks []backend.HeldLock
}

func (*lockedStore) Location() string { return "terraform.tfstate" }

func (s *lockedStore) Locks(context.Context) ([]backend.HeldLock, error) { return s.locks, nil }

func TestAFailureDuringAnApplyIsNoOutage(t *testing.T) {
	for _, failure := range []error{backend.ErrNoState, io.ErrUnexpectedEOF} {
		store := &lockedStore{}
		read := func() ([]byte, error) {
			store.locks = make([]backend.HeldLock, 1)
			return nil, failure
		}
		if result, err := Check(t.Context(), store, read, nil, verify.Scope{}); err != nil || result.Status != Busy {
			t.Errorf("%v: got %+v, %v", failure, result, err)
		}
	}
}
