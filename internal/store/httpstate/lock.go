package httpstate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

func (s *store) Lock(ctx context.Context, info backend.LockInfo) (backend.Session, error) {
	if s.lock.url != nil {
		if held, err := s.take(ctx, info); err != nil {
			return nil, err
		} else if held != nil {
			return nil, &backend.LockedError{Location: s.Location(), Holder: held.Holder}
		}
	}
	return &session{store: s, info: info}, nil
}

// take gets the lock, or returns the one in its way. If it fails it holds nothing, or says that it may.
func (s *store) take(ctx context.Context, info backend.LockInfo) (held *backend.HeldLock, err error) {
	if s.unlock.url == nil {
		return nil, errors.New("lock_address is set without unlock_address, so a lock could never be released; set both")
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	patient, stop := backend.WithGrace(ctx)
	defer stop()

	var mayHold bool
	attempt := func() error {
		held, err = s.ask(patient, info)
		mayHold = mayHold || unsure(err)
		return err
	}
	failed := s.retry(ctx, s.retries, attempt)
	if failed != nil && mayHold && attempt() == nil { // Asking again is the only way to learn the outcome.
		failed = nil
	}
	switch {
	case failed != nil && mayHold:
		return nil, fmt.Errorf("%w. The server may have granted lock %s all the same; `tfsurgeon lock` tells", failed, info.ID)
	case failed == nil && held == nil && ctx.Err() != nil:
		return nil, errors.Join(ctx.Err(), s.giveUp(ctx, info))
	}
	return held, failed
}

// ask makes one lock request. It returns nil if the lock is, or already was, info's.
func (s *store) ask(ctx context.Context, info backend.LockInfo) (*backend.HeldLock, error) {
	body, err := json.Marshal(info)
	if err != nil {
		return nil, err
	}
	a, err := s.send(ctx, s.lock, body)
	switch {
	case err != nil || a.status == http.StatusOK:
		return nil, err
	case a.status != http.StatusConflict && a.status != http.StatusLocked:
		return nil, a.refusal()
	}
	held := &backend.HeldLock{
		ID: backend.UnreadableLockID(a.body), Kind: "the server's lock", Holder: s.holder(a.body),
		Liveness: backend.Unknown, Evidence: "the server does not say whether its holder still runs",
	}
	if held.Holder != nil {
		held.ID = held.Holder.ID
	}
	if held.ID == info.ID {
		return nil, nil
	}
	return held, nil
}

// giveUp releases our own lock, even if ctx is cancelled.
func (s *store) giveUp(ctx context.Context, info backend.LockInfo) error {
	ctx, cancel := backend.Detach(ctx)
	defer cancel()
	var mayBeFree bool
	err := s.retry(ctx, max(s.retries, 1), func() error {
		// Some servers ignore the ID, so repeating the request blindly could release the next holder's lock.
		if mayBeFree {
			if held, err := s.ask(ctx, info); err != nil || (held != nil && held.Holder != nil) {
				return err
			} else if held != nil {
				return errors.New("the answer was lost, and the server does not say whose lock it holds now")
			}
		}
		err := s.release(ctx, &info)
		mayBeFree = mayBeFree || unsure(err)
		return err
	})
	if err != nil {
		return backend.StillLocked(err, info.ID)
	}
	return nil
}

// release sends a holder's info, or for an unknown one no body, as Terraform's force-unlock does.
func (s *store) release(ctx context.Context, holder *backend.LockInfo) (err error) {
	var body []byte
	if holder != nil {
		body, err = json.Marshal(holder)
		if err != nil {
			return err
		}
	}
	a, err := s.send(ctx, s.unlock, body)
	if err == nil && a.status != http.StatusOK && a.status != http.StatusNoContent {
		return a.refusal()
	}
	return err
}

// Locks asks for the lock and gives it straight back, as the protocol has no way to look.
func (s *store) Locks(ctx context.Context) ([]backend.HeldLock, error) {
	if s.lockingUnstated {
		return nil, fmt.Errorf("%w: %s", backend.ErrLockingUnstated, stateTheLocking)
	}
	if s.lock.url == nil || s.Unregistered(ctx) {
		return nil, nil
	}
	info := backend.NewLockInfo("tfsurgeon lock")
	held, err := s.take(ctx, info)
	if err != nil {
		return nil, err
	}
	if held != nil {
		return []backend.HeldLock{*held}, nil
	}
	return nil, s.giveUp(ctx, info)
}

func (s *store) Release(ctx context.Context, id string) error {
	var mayBeFree bool
	return s.retry(ctx, s.retries, func() error {
		locks, err := s.Locks(ctx)
		switch {
		case err != nil:
			return err
		case len(locks) > 0 && locks[0].ID == id:
			err = s.release(ctx, locks[0].Holder)
			mayBeFree = mayBeFree || unsure(err)
			return err
		case mayBeFree:
			return nil
		}
		return backend.ErrNoSuchLock
	})
}
