package script

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// History is where applied migrations are recorded.
type History struct {
	store backend.Store
	dir   string // of the migrations
}

// Location names the history without credentials.
func (h *History) Location() string { return h.store.Location() }

// Read takes no lock.
func (h *History) Read(ctx context.Context) (*Records, error) { return h.records(h.store.Read(ctx)) }

func (h *History) records(data []byte, err error) (*Records, error) {
	var records *Records
	if err == nil || errors.Is(err, backend.ErrNoState) {
		records, err = parseRecords(data, h.dir)
	}
	if err != nil {
		return nil, fmt.Errorf("the history at %s cannot be read: %w", h.Location(), err)
	}
	return records, nil
}

// Lock takes the history's lock, then reads. A held lock gives a *backend.LockedError. Waiting may be nil.
func (h *History) Lock(ctx context.Context, info backend.LockInfo, timeout time.Duration, waiting func(*backend.LockedError)) (*LockedHistory, error) {
	session, err := backend.Acquire(ctx, h.store, info, timeout, waiting)
	if err != nil {
		return nil, fmt.Errorf("locking the history: %w%s", err, h.wayOut(ctx))
	}
	locked := &LockedHistory{history: h, session: session}
	if locked.Records, err = h.records(session.Read(ctx)); err != nil {
		return nil, errors.Join(err, locked.Unlock(ctx))
	}
	return locked, nil
}

// wayOut says how to release a lock that can outlive its holder.
func (h *History) wayOut(ctx context.Context) string {
	keeper, ok := h.store.(backend.LockKeeper)
	if !ok {
		return ""
	}
	locks, _ := keeper.Locks(ctx) // It is only advice.
	for _, lock := range locks {
		if lock.Liveness != backend.Alive && !lock.Leftover {
			return "\nIf that run is dead, release the history's lock with: " + termtext.Command("tfsurgeon", "run", "--unlock-history", lock.ID)
		}
	}
	return ""
}

// Release removes a dead job's lock, or returns backend.ErrNoSuchLock.
func (h *History) Release(ctx context.Context, id string) error {
	if keeper, ok := h.store.(backend.LockKeeper); ok {
		return keeper.Release(ctx, id)
	}
	return backend.ErrNoSuchLock
}

// LockedHistory is a history that no other run can write.
type LockedHistory struct {
	Records *Records

	history *History
	session backend.Session
}

const recordAttempts = 3

// Record adds the scripts by their Key and stores the history. It may be called repeatedly. It goes on
// if ctx is cancelled, since the states are written by then.
func (l *LockedHistory) Record(ctx context.Context, at time.Time, scripts ...*Script) error {
	if len(scripts) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Minute)
	defer cancel()
	// tfmigrate takes no lock, so what it wrote meanwhile is read again and kept.
	err := backend.ErrChanged
	for attempt := 0; errors.Is(err, backend.ErrChanged) && attempt < recordAttempts; attempt++ {
		err = l.add(ctx, at, scripts)
	}
	if err != nil {
		return fmt.Errorf("recording in the history at %s: %w", l.history.Location(), err)
	}
	return nil
}

func (l *LockedHistory) add(ctx context.Context, at time.Time, scripts []*Script) error {
	records, err := l.history.records(l.session.Read(ctx))
	if err != nil {
		return err
	}
	for _, script := range scripts {
		if err := records.add(script.Key, Record{Type: string(script.Type), Name: script.Name, AppliedAt: at, Relocations: script.Relocations}); err != nil {
			return err
		}
	}
	data, err := records.bytes()
	if err == nil {
		err = l.session.Write(ctx, data)
	}
	if err == nil {
		l.Records = records
	}
	return err
}

// Unlock releases the lock, even if ctx is cancelled.
func (l *LockedHistory) Unlock(ctx context.Context) error {
	err := l.session.Unlock(ctx)
	if stuck, ok := errors.AsType[*backend.StillLockedError](err); ok {
		stuck.Command = []string{"tfsurgeon", "run", "--unlock-history", stuck.ID}
	}
	if err != nil {
		return fmt.Errorf("unlocking the history: %w", err)
	}
	return nil
}
