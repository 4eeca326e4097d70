package txn

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// lockOperation tells our locks from those of Terraform.
const lockOperation = "tfsurgeon"

// acquirePastDeadLocks looks at the locks only once it has been refused, and before it waits for a holder that will never finish.
func (opts Options) acquirePastDeadLocks(ctx context.Context, target locate.Target) (backend.Session, error) {
	if opts.ReleasedDeadLock == nil {
		return opts.acquire(ctx, target.Store)
	}
	once := opts
	once.LockTimeout = 0
	session, refusal := once.acquire(ctx, target.Store)
	if !errors.As(refusal, new(*backend.LockedError)) {
		return session, refusal
	}
	released, err := opts.releaseDeadLocks(ctx, target.Native().Store)
	if err != nil {
		return nil, errors.Join(refusal, err)
	}
	if !released && opts.LockTimeout <= 0 {
		return nil, refusal
	}
	return opts.acquire(ctx, target.Store)
}

func (opts Options) releaseDeadLocks(ctx context.Context, store backend.Store) (released bool, err error) {
	keeper, ok := store.(backend.LockKeeper)
	if !ok {
		return false, nil
	}
	locks, err := keeper.Locks(ctx)
	if err != nil {
		return false, nil //nolint:nilerr // A lock that cannot be seen is not proven dead, and is waited for like any other.
	}
	for _, lock := range locks {
		lock = backend.WithLiveness(lock)
		isOurs := lock.Holder != nil && lock.Holder.Operation == lockOperation
		if !isOurs || lock.Liveness != backend.Dead {
			continue
		}
		err := keeper.Release(ctx, lock.ID)
		if errors.Is(err, backend.ErrNoSuchLock) {
			continue // One ID may cover two locks, which go together.
		}
		if err != nil {
			return false, fmt.Errorf("its holder has ended, but the lock cannot be released: %w", err)
		}
		released = true
		opts.ReleasedDeadLock(fmt.Sprintf("released the lock that an interrupted tfsurgeon left on %s: %s", store.Location(), lock.Evidence))
	}
	return released, nil
}
