package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/errkind"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// clearLock releases an orphaned lock, and keeps the time at which an apply took it.
func (r *rescuer) clearLock(ctx context.Context, target locate.Target) error {
	r.report.Since = r.request.Since
	if _, ok := target.Store.(backend.LockKeeper); !ok && r.unlock == "" {
		r.request.LocksUnseen = true
		return r.checkErroredOwner(ctx, target)
	}
	found, err := r.f.findLocks(ctx)
	if err != nil {
		return err
	}
	r.report.Locks, r.report.Locked = found.document().Locks, found.held()
	for _, lock := range found.locks {
		if lock.Holder != nil && lock.Holder.Operation == "OperationTypeApply" {
			r.applyLocked = true
			r.leftLockFile = lock.Leftover
		}
		if h := lock.Holder; h.MayBeApply() && r.request.Since.IsZero() {
			r.request.Since, r.report.Since = h.Created, h.Created
			if r.errored != nil && !lock.Leftover {
				r.underLock, _ = target.Store.Read(ctx) // A failure only leaves the merge without this base.
			}
		}
	}
	// A refusal must leave the lock, which is all that keeps the next apply out.
	err = r.checkErroredOwner(ctx, target)
	if err != nil {
		return err
	}
	if !found.held() {
		if r.unlock != "" {
			r.f.Warnf("the state is not locked, so --unlock has nothing to release")
		}
		return nil
	}
	out := r.f.screen()
	if err := found.show(r.f, out); err != nil {
		return err
	}
	fmt.Fprintln(out)
	looksOnly := r.flags.dryRun || !r.flags.yes && !r.f.canAsk()
	ids, err := r.orphaned(found.locks, looksOnly)
	if err != nil || looksOnly {
		return err
	}
	if r.asks() {
		if yes, err := r.f.confirm(ctx, "Release this lock, so that the rescue can take it?"); err != nil {
			return err
		} else if !yes {
			return errors.New("not confirmed, so nothing was released")
		}
	}
	for _, id := range ids {
		if err := found.keeper.Release(ctx, id); errors.Is(err, backend.ErrNoSuchLock) {
			return errkind.Transient.Mark(fmt.Errorf("%w any longer. See `tfsurgeon lock`", err))
		} else if err != nil {
			return fmt.Errorf("cannot release the lock: %w", err)
		}
		r.report.Released = true
	}
	r.report.Locked = false
	fmt.Fprintln(out, "The lock is released.")
	if since := r.request.Since; !since.IsZero() {
		fmt.Fprintf(out, "If you run rescue again, keep the time of the apply with --since %s\n", since.UTC().Format(time.RFC3339))
	}
	fmt.Fprintln(out)
	return nil
}

// orphaned returns the IDs to release, or says why some lock has to stay.
func (r *rescuer) orphaned(locks []backend.HeldLock, looksOnly bool) (ids []string, _ error) {
	for _, lock := range locks {
		switch {
		case lock.Leftover:
		case lock.Liveness == backend.Alive:
			return nil, errkind.Transient.Mark(errors.New("the lock's holder is alive, so there is nothing to rescue yet. Wait for it, or stop it"))
		case lock.Liveness == backend.Dead || r.unlock != "" && lock.ID == r.unlock:
			if !slices.Contains(ids, lock.ID) {
				ids = append(ids, lock.ID)
			}
		case r.unlock != "":
			return nil, fmt.Errorf("a lock has ID %q, not %q, so nothing was released", lock.ID, r.unlock)
		case looksOnly:
			r.f.Warnf("the lock's holder may still be at work. Once you know that it has ended, add %s", termtext.Command("--unlock", lock.ID))
		default:
			return nil, errkind.Undone.Mark(fmt.Errorf("nothing proves that the lock's holder has ended. Once you know that it has, add %s", termtext.Command("--unlock", lock.ID)))
		}
	}
	return ids, nil
}
