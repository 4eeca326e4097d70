package txn_test

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// lockless keeps nobody out, like an s3 backend with no locking set.
type lockless struct{ backend.Store }

func (l lockless) Lock(context.Context, backend.LockInfo) (backend.Session, error) { return l, nil }
func (l lockless) Unlock(context.Context) error                                    { return nil }
func (l lockless) Write(_ context.Context, data []byte) error {
	return os.WriteFile(l.Location(), data, 0o600)
}

func TestARunningTransactionIsNotSettled(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	second := s.targets("a")[0]
	second.Store = lockless{second.Store}
	_, err := s.commit(at(t.Context(), "txn.write", func() {
		if _, err := txn.Begin(t.Context(), s.options(), second); !errors.Is(err, backend.ErrChanged) {
			t.Errorf("a second writer got %v", err)
		}
	}), s.propose("a"))
	s.must(err)
	s.want(newState, newFiles)
	s.wantStatuses(journal.Committed)
}
