package rescue

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/base/errkind"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/locks"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// ClearLock releases a lock that the apply left behind, and keeps the time at which it was taken. A dry run only looks.
func (r *Run) ClearLock(ctx context.Context) error {
	r.Report.Since = r.request.Since
	_, showsLocks := r.Target.Store.(backend.LockKeeper)
	if !showsLocks && r.opts.Unlock == "" {
		r.request.LocksUnseen = true
		return r.checkErroredOwner(ctx)
	}
	found, err := locks.Find(ctx, r.sess, r.Target)
	if err != nil {
		return err
	}
	r.Report.Locks = found.Report().Locks
	r.Report.Locked = found.Held()
	for _, lock := range found.Locks {
		r.learnFrom(ctx, lock)
	}
	// A refusal must leave the lock, which is all that keeps the next apply out.
	if err := r.checkErroredOwner(ctx); err != nil {
		return err
	}
	if found.Held() {
		return r.release(ctx, found)
	}
	if r.opts.Unlock != "" {
		r.sess.Warnf("the state is not locked, so there is nothing to release")
	}
	return nil
}

func (r *Run) learnFrom(ctx context.Context, lock backend.HeldLock) {
	if lock.Holder != nil && lock.Holder.Operation == "OperationTypeApply" {
		r.applyLocked = true
		r.leftLockFile = lock.Leftover
	}
	if !lock.Holder.MayBeApply() || !r.request.Since.IsZero() {
		return
	}
	r.request.Since = lock.Holder.Created
	r.Report.Since = lock.Holder.Created
	if r.errored != nil && !lock.Leftover {
		r.underLock, _ = r.Target.Store.Read(ctx) // A failure only leaves the merge without this base.
	}
}

func (r *Run) release(ctx context.Context, found locks.Found) error {
	out := r.writing.Screen()
	if err := found.Print(out); err != nil {
		return err
	}
	fmt.Fprintln(out)
	ids, err := r.orphaned(found.Locks)
	if err != nil || r.writing.DryRun {
		return err
	}
	if r.writing.Ask != nil {
		yes, err := r.writing.Ask(ctx, consent.Choice{Question: "Release this lock, so that the rescue can take it?"})
		if err != nil {
			return err
		}
		if !yes {
			return errors.New("not confirmed, so nothing was released")
		}
	}
	for _, id := range ids {
		if err := found.Release(ctx, id); err != nil {
			return err
		}
		r.Report.Released = true
	}
	r.Report.Locked = false
	fmt.Fprintln(out, "The lock is released.")
	if !r.request.Since.IsZero() {
		fmt.Fprintln(out, r.sess.Hintf("If you run rescue again, keep the time of the apply with %s", r.sinceChoice()))
	}
	fmt.Fprintln(out)
	return nil
}

// orphaned returns the IDs to release, or says why some lock has to stay.
func (r *Run) orphaned(held []backend.HeldLock) ([]string, error) {
	var ids []string
	for _, lock := range held {
		if lock.Leftover {
			continue
		}
		named := r.opts.Unlock != "" && lock.ID == r.opts.Unlock
		switch {
		case lock.Liveness == backend.Alive:
			return nil, errkind.Transient.Mark(errors.New("the lock's holder is alive, so there is nothing to rescue yet. Wait for it, or stop it"))
		case lock.Liveness == backend.Dead || named:
			if !slices.Contains(ids, lock.ID) {
				ids = append(ids, lock.ID)
			}
		case r.opts.Unlock != "":
			return nil, fmt.Errorf("a lock has ID %q, not %q, so nothing was released", lock.ID, r.opts.Unlock)
		case r.writing.DryRun:
			r.sess.Warnf("the lock's holder may still be at work. %s", r.sess.Hintf("Once you know that it has ended, add %s", hint.Unlock.To(lock.ID)))
		default:
			err := errors.New("nothing proves that the lock's holder has ended")
			return nil, errkind.Undone.Mark(hint.With(err, "Once you know that it has, add %s", hint.Unlock.To(lock.ID)))
		}
	}
	return ids, nil
}
