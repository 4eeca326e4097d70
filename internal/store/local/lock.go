package local

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// Lock takes the lock on the state file itself, and describes it in an info file.
func (s *Store) Lock(_ context.Context, info backend.LockInfo) (backend.Session, error) {
	held.Lock()
	defer held.Unlock()
	if heldFile(s.path) != nil {
		return nil, s.lockedError()
	}
	session := &session{store: s, lockID: info.ID}
	if err := session.open(); err != nil {
		return nil, fmt.Errorf("cannot open the state for writing: %w", err)
	}
	err := lockFile(session.file)
	if err == nil {
		session.identity, err = session.file.Stat()
	}
	// A file that was replaced since it was opened belongs to whoever replaced it.
	if err != nil || session.moved() {
		_ = session.file.Close()
		if err == nil || isLockConflict(err) {
			return nil, s.lockedError()
		}
		return nil, fmt.Errorf("cannot lock %s: %w", s.path, err)
	}
	held.files[session.file] = session.identity
	if err := s.writeInfo(info); err != nil {
		_ = session.release()
		return nil, fmt.Errorf("cannot write the lock info: %w", err)
	}
	return session, nil
}

func (s *session) open() (err error) {
	path := s.store.path
	s.file, err = os.OpenFile(path, os.O_RDWR, 0)
	if s.store.existing || !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	s.created = true
	for range 3 { // another process that unlocks may remove the new folder
		s.createdDirs, err = disk.MakeDirs(filepath.Dir(path), 0o755)
		if err == nil {
			s.file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return err
}

// Unlock releases the lock, and removes a file that was created only to be locked.
func (s *session) Unlock(context.Context) error {
	held.Lock()
	defer held.Unlock()
	if s.file == nil {
		return nil
	}
	return s.release()
}

func (s *session) release() error {
	for _, path := range s.store.infoPaths() {
		// Once the file has been replaced, the info may be a later holder's.
		if info := readInfo(path); info == nil || info.ID == s.lockID || !s.moved() {
			_ = os.Remove(path)
		}
	}
	// A Terraform that is waiting has the file open, and would write its result to
	// a removed one.
	info, err := s.file.Stat()
	unused := err == nil && s.created && info.Size() == 0 && !s.moved() && !openElsewhere(s.file)
	if unused && !isMandatoryLock {
		_ = os.Remove(s.store.path)
	}
	// Closing alone would leave the lock with a child that is just being started.
	err = errors.Join(unlockFile(s.file), s.file.Close())
	delete(held.files, s.file)
	s.file = nil
	if unused {
		if isMandatoryLock { // Windows removes only files that nobody has open
			_ = os.Remove(s.store.path)
		}
		for _, dir := range s.createdDirs {
			_ = os.Remove(dir)
		}
	}
	return err
}

// infoPaths are the places where a Terraform may look for the holder: beside a
// link to the state, and beside the state.
func (s *Store) infoPaths() []string {
	var paths []string
	for _, state := range []string{s.named, s.path} {
		name := "." + strings.TrimPrefix(filepath.Base(state), ".") + ".lock.info"
		paths = append(paths, filepath.Join(disk.RealPath(filepath.Dir(state)), name))
	}
	return slices.Compact(paths)
}

func (s *Store) writeInfo(info backend.LockInfo) error {
	info.Path = s.named
	data, err := json.Marshal(info)
	if err != nil {
		return err
	}
	for _, path := range s.infoPaths() {
		_ = os.Remove(path) // a stale one may have another owner or mode
		if err := os.WriteFile(path, data, 0o600); err != nil {
			return err
		}
	}
	return nil
}

func readInfo(path string) *backend.LockInfo {
	data, _ := os.ReadFile(path)
	return backend.ParseLockInfo(data)
}

func (s *Store) lockedError() error {
	return &backend.LockedError{Location: s.path, Holder: s.holder()}
}

// holder is the newest readable info, or nil.
func (s *Store) holder() (newest *backend.LockInfo) {
	for _, path := range s.infoPaths() {
		if info := readInfo(path); info != nil && (newest == nil || info.Created.After(newest.Created)) {
			newest = info
		}
	}
	return newest
}
