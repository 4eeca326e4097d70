package s3

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

func (s *store) Lock(ctx context.Context, info backend.LockInfo) (backend.Session, error) {
	c, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	info.Path = s.path()
	body, err := json.Marshal(info)
	if err != nil {
		return nil, err
	}
	lingering, stop := backend.WithGrace(ctx)
	defer stop()

	session := &session{store: s, clients: c, id: info.ID}
	for _, l := range s.lockers(c) {
		var w attemptWatcher
		err := s.take(lingering, l, info.ID, body, &w)
		if w.mayHaveLanded {
			session.held = append(session.held, l)
		}
		if err == nil {
			err = ctx.Err()
		}
		if err == nil {
			continue
		}
		if unlockErr := session.Unlock(ctx); unlockErr != nil {
			// Not a *LockedError any more: a waiter would go on to wait for itself.
			if is[*backend.LockedError](err) {
				err = errors.New(err.Error())
			}
			return nil, errors.Join(err, unlockErr)
		}
		return nil, err
	}
	return session, nil
}

// take learns from the lock itself whether a request whose answer was lost took effect.
func (s *store) take(ctx context.Context, l locker, id string, info []byte, w *attemptWatcher) error {
	if _, isFile := l.(lockFile); isFile && s.compatible() {
		// A store that ignores If-None-Match would let us overwrite the holder's file.
		if found, err := l.find(ctx); err == nil && found != nil {
			return &backend.LockedError{Location: s.Location(), Holder: found.holder}
		}
	}
	for range mostRechecks {
		err := l.create(ctx, info, w)
		if err == nil {
			return nil
		}
		if !conditionFailed(err) && !w.mayHaveLanded {
			return failure("create "+l.String(), err)
		}
		found, findErr := l.find(ctx)
		switch {
		case found != nil && found.id == id:
			w.mayHaveLanded = true
			return nil
		case found != nil:
			return &backend.LockedError{Location: s.Location(), Holder: found.holder}
		case !conditionFailed(err):
			return failure("create "+l.String(), err)
		case findErr != nil && w.mayHaveLanded:
			return failure("read "+l.String(), findErr)
		case findErr != nil:
			return &backend.LockedError{Location: s.Location()}
		}
		// The holder has just left.
	}
	return &backend.LockedError{Location: s.Location()}
}

// release removes the lock if it has this ID, and reports whether it had.
func release(ctx context.Context, l locker, id string) (matched bool, err error) {
	for attempt := range mostRechecks {
		found, findErr := l.find(ctx)
		if findErr != nil {
			return matched, failure("read "+l.String(), findErr)
		}
		if found == nil || found.id != id {
			return matched, nil
		}
		matched = true
		err = found.remove(ctx)
		if err == nil {
			return true, nil
		}
		if pause(ctx, attempt) != nil {
			break
		}
	}
	return true, failure("delete "+l.String(), err)
}

// visibleLockers adds the lock file where a URL does not mention it, since looking needs no setting.
func (s *store) visibleLockers(ctx context.Context) ([]locker, error) {
	c, err := s.connect(ctx)
	switch {
	case err != nil:
		return nil, err
	case s.lockingUnstated:
		return []locker{lockFile{s, c}}, nil
	case s.fileUnstated:
		return append([]locker{possibleLockFile{lockFile{s, c}}}, s.lockers(c)...), nil
	}
	return s.lockers(c), nil
}

func (s *store) Locks(ctx context.Context) (held []backend.HeldLock, err error) {
	lockers, err := s.visibleLockers(ctx)
	if err != nil {
		return nil, err
	}
	for _, l := range lockers {
		found, err := l.find(ctx)
		if err != nil {
			return nil, failure("read "+l.String(), err)
		}
		if found != nil {
			held = append(held, backend.HeldLock{
				ID: found.id, Kind: l.kind(), Holder: found.holder,
				Liveness: backend.Unknown, Evidence: "a " + l.kind() + " outlives its holder",
			})
		}
	}
	if len(held) == 0 && s.lockingUnstated {
		return nil, fmt.Errorf("%s has no lock file, but %w. %s", s.Location(), backend.ErrLockingUnstated, stateLocking)
	}
	return held, nil
}

func (s *store) Release(ctx context.Context, id string) error {
	lockers, err := s.visibleLockers(ctx)
	if err != nil {
		return err
	}
	matched, err := releaseAll(ctx, lockers, id)
	if err == nil && !matched {
		return backend.ErrNoSuchLock
	}
	return err
}

// releaseAll frees the first lock last, so that whoever takes it finds the second free.
func releaseAll(ctx context.Context, lockers []locker, id string) (matched bool, err error) {
	for _, l := range slices.Backward(lockers) {
		had, releaseErr := release(ctx, l, id)
		matched = matched || had
		err = errors.Join(err, releaseErr)
	}
	return matched, err
}
