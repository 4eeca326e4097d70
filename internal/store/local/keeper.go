package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// Locks asks the operating system, which frees the lock with its holder. An info file without it is a leftover.
func (s *Store) Locks(context.Context) ([]backend.HeldLock, error) {
	var locked bool
	err := withReader(s.path, func(file *os.File, ours bool) error {
		_, err := firstByte(file)
		locked = ours || lockedElsewhere(file) || (isMandatoryLock && isLockConflict(err))
		return nil
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if locked {
		lock := backend.HeldLock{
			ID: backend.UnreadableLockID([]byte(s.path)), Kind: "file lock", Holder: s.holder(),
			Liveness: backend.Alive, Evidence: "the system frees this lock when its holder ends",
		}
		if lock.Holder != nil {
			lock.ID = lock.Holder.ID
		}
		return []backend.HeldLock{lock}, nil
	}
	var leftovers []backend.HeldLock
	for _, path := range s.infoPaths() {
		if lock, err := leftoverAt(path); err == nil {
			leftovers = append(leftovers, lock)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return leftovers, nil
}

func leftoverAt(path string) (backend.HeldLock, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrPermission) { // another user's
		err = nil
	}
	lock := backend.HeldLock{
		ID: backend.UnreadableLockID(data), Kind: "leftover info file", Holder: backend.ParseLockInfo(data), Leftover: true,
		Liveness: backend.Dead, Evidence: "the state file is not locked, and " + path + " keeps nobody out",
	}
	if lock.Holder != nil {
		lock.ID = lock.Holder.ID
	}
	return lock, err
}

// Release removes a leftover info file. A lock that is held can only end with its process.
func (s *Store) Release(ctx context.Context, id string) error {
	locks, err := s.Locks(ctx)
	if err != nil {
		return err
	}
	if len(locks) == 1 && !locks[0].Leftover && locks[0].ID == id {
		return fmt.Errorf("a running process holds the system's lock on %s, which cannot be taken from it; stop that process", s.path)
	}
	// Should a new holder have written its info just now, losing that costs it nothing but its name.
	err = backend.ErrNoSuchLock
	for _, path := range s.infoPaths() {
		if lock, readErr := leftoverAt(path); readErr == nil && lock.ID == id {
			err = os.Remove(path)
			if err != nil {
				return err
			}
		}
	}
	return err
}
