package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// Store is a state file.
type Store struct {
	named    string // as Terraform spells it, which decides where the lock info goes
	path     string // with links followed
	existing bool
}

// New returns the store at an absolute path. As in Terraform, a missing or
// zero-byte file is no state, and the first write creates it.
func New(path string) *Store {
	return &Store{named: path, path: disk.RealPath(path)}
}

// Existing returns the store for a file that should already hold a state. It is
// never created, and zero bytes are returned as they are, for the reader to report.
func Existing(path string) *Store {
	store := New(path)
	store.existing = true
	return store
}

// Location is the file's absolute path, with links followed.
func (s *Store) Location() string { return s.path }

const (
	rereadDelay = 20 * time.Millisecond
	rereadLimit = 3 * time.Second
)

// Read returns the file's bytes. It waits briefly for a write that is under way.
func (s *Store) Read(ctx context.Context) ([]byte, error) {
	for deadline := time.Now().Add(rereadLimit); ; {
		data, err := s.readOnce()
		if !errors.Is(err, errMidWrite) {
			return s.orNoState(data, err)
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("%w: %w", err, s.lockedError())
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(rereadDelay):
		}
	}
}

var errMidWrite = errors.New("the state is being written")

func (s *Store) readOnce() (data []byte, err error) {
	err = withReader(s.path, func(file *os.File, ours bool) error {
		locked := func() bool { return ours || lockedElsewhere(file) }
		// The first byte is looked at alone, so that waiting allocates nothing.
		first, err := firstByte(file)
		switch {
		case isLockConflict(err) && isMandatoryLock:
			return s.lockedError()
		case err == nil && first == backend.SpoiledByte && locked():
			return errMidWrite
		case errors.Is(err, io.EOF) && !ours && locked():
			// Terraform truncates before it writes, so this need not mean no state.
			return errMidWrite
		}
		before, err := file.Stat()
		if err != nil {
			return err
		}
		data, err = readAll(file)
		if err != nil {
			return err
		}
		// A write that overlapped the read shows in the time, the size or the first byte.
		after, err := file.Stat()
		if err != nil {
			return err
		}
		now, _ := firstByte(file)
		if after.Size() != int64(len(data)) || !after.ModTime().Equal(before.ModTime()) ||
			now != first || (len(data) > 0 && data[0] != first) {
			return errMidWrite
		}
		return nil
	})
	return data, err
}

func (s *Store) orNoState(data []byte, err error) ([]byte, error) {
	if errors.Is(err, fs.ErrNotExist) || (err == nil && len(data) == 0 && !s.existing) {
		return nil, fmt.Errorf("%w at %s", backend.ErrNoState, s.path)
	}
	if err != nil {
		return nil, err
	}
	return data, nil
}

func firstByte(file *os.File) (byte, error) {
	var first [1]byte
	_, err := file.ReadAt(first[:], 0)
	return first[0], err
}

// readAll makes one allocation, of the file's size.
func readAll(file *os.File) ([]byte, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if err := textenc.MaxState.Check(info.Size()); err != nil {
		return nil, fmt.Errorf("%s is %w", file.Name(), err)
	}
	data := make([]byte, info.Size())
	n, err := file.ReadAt(data, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return data[:n], nil
}
