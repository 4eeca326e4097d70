package locks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/errkind"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
)

// Found are the locks on one state. A backend may use several at once.
type Found struct {
	Target locate.Target
	Locks  []backend.HeldLock

	sess   *session.Session
	keeper backend.LockKeeper
}

// Find looks at target's locks, and leaves none behind.
func Find(ctx context.Context, sess *session.Session, target locate.Target) (Found, error) {
	location := target.Store.Location()
	keeper, ok := target.Store.(backend.LockKeeper)
	if !ok {
		return Found{}, fmt.Errorf("tfsurgeon cannot see the locks of %s. In a root module, a refused `terraform plan` names the holder, and `terraform force-unlock ID` releases its lock", location)
	}
	held, err := keeper.Locks(ctx)
	if err != nil {
		return Found{}, err
	}
	found := Found{Target: target, sess: sess, keeper: keeper}
	for _, lock := range held {
		found.Locks = append(found.Locks, backend.WithLiveness(lock))
	}
	// A mistyped URL is not locked either.
	if len(held) == 0 && target.MustExist {
		if _, err := target.Store.Read(ctx); errors.Is(err, backend.ErrNoState) {
			sess.Warnf("no state is stored at %s; check the URL's spelling", location)
		}
	}
	return found, nil
}

// OfMember is Find for a member of a set. It reads only what may be no state.
func OfMember(ctx context.Context, sess *session.Session, m stateset.Member) (Found, error) {
	if !m.IsState {
		if _, err := m.Read(ctx); errors.Is(err, stateset.ErrNotAState) {
			return Found{}, err
		}
	}
	target := m.Target.Native()
	target.MustExist = target.MustExist && !m.Listed
	return Find(ctx, sess, target)
}

// CanPeek reports a store whose locks can be seen without taking one. The http backend can show its lock only
// by trying to take it, which could fail an apply.
func CanPeek(store backend.Store) bool {
	_, keepsLocks := store.(backend.LockKeeper)
	scheme, _, _ := strings.Cut(store.Location(), "://")
	return keepsLocks && scheme != "http" && scheme != "https"
}

// Held reports whether any of the locks keeps Terraform out.
func (f Found) Held() bool {
	return slices.ContainsFunc(f.Locks, func(lock backend.HeldLock) bool { return !lock.Leftover })
}

// HolderIsAlive reports whether any holder is provably at work.
func (f Found) HolderIsAlive() bool {
	return slices.ContainsFunc(f.Locks, func(lock backend.HeldLock) bool { return lock.Liveness == backend.Alive })
}

// Only returns the locks with an ID, and the IDs of the others in words, or "". It fails if none has that ID.
func (f Found) Only(id string) (named Found, otherIDs string, err error) {
	named = f
	named.Locks = nil
	var others []string
	for _, lock := range f.Locks {
		if lock.ID == id {
			named.Locks = append(named.Locks, lock)
		} else {
			others = append(others, strconv.Quote(lock.ID))
		}
	}
	otherIDs = strings.Join(slices.Compact(others), " and ")
	location := f.Target.Store.Location()
	switch {
	case len(f.Locks) == 0:
		err = fmt.Errorf("%s is not locked, so nothing was released", location)
	case len(named.Locks) == 0:
		err = fmt.Errorf("the lock on %s has ID %s, not %q, so nothing was released. See `tfsurgeon lock`", location, otherIDs, id)
	}
	return named, otherIDs, err
}

// Release releases the lock with this ID, and no other.
func (f Found) Release(ctx context.Context, id string) error {
	err := f.keeper.Release(ctx, id)
	if errors.Is(err, backend.ErrNoSuchLock) {
		return errkind.Transient.Mark(fmt.Errorf("%w any longer, so nothing was released. See `tfsurgeon lock`", backend.ErrNoSuchLock))
	}
	if err != nil {
		return fmt.Errorf("cannot release the lock: %w", err)
	}
	return nil
}
