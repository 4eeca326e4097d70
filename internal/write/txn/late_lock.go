package txn

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// Lock makes a dry run ready to Commit, with its proposals, so that no lock is held while a person reads
// them. It fails with backend.ErrChanged if a state is not as it was read. After an error no lock is held,
// and it may be tried again.
func (t *Txn) Lock(ctx context.Context) (err error) {
	if t.ended || t.opts.Journal == nil {
		return errors.New("cannot lock a transaction that has ended, or has no journal")
	}
	// A side that is reached through `state push` has its session already, and is locked by its write.
	unlocked := slices.DeleteFunc(t.lockOrder(), func(s *Side) bool { return s.session != nil })
	defer func() {
		if err != nil {
			t.opts.DryRun = true
			err = errors.Join(err, unlock(unlocked))
		}
	}()
	for _, side := range unlocked {
		if err := t.lock(ctx, side); err != nil {
			return err
		}
	}
	for _, side := range t.Sides {
		var now Side
		if err := now.read(ctx, side.session.Read); err != nil {
			return err
		}
		if !side.same(side.storedOrNil(), now.storedOrNil()) {
			return fmt.Errorf("%s: %w", side.location(), backend.ErrChanged)
		}
		side.interrupted = ctx.Done()
	}
	t.opts.DryRun = false
	return t.settlePending(ctx)
}
