package local

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/base/fault"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

type session struct {
	store       *Store
	lockID      string
	file        *os.File // nil once unlocked
	identity    os.FileInfo
	created     bool
	createdDirs []string
	seen        []byte // what was last read or written
}

var errUnlocked = errors.New("the state is no longer locked")

// moved reports whether the state's path has stopped leading to the locked file.
func (s *session) moved() bool {
	info, err := os.Stat(s.store.named)
	return err != nil || !os.SameFile(info, s.identity)
}

func (s *session) check() error {
	if s.file == nil {
		return errUnlocked
	}
	if s.moved() {
		return fmt.Errorf("%w: another program renamed, replaced or removed %s", backend.ErrChanged, s.store.named)
	}
	return nil
}

func (s *session) Read(context.Context) (data []byte, err error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	s.seen, err = readAll(s.file)
	return s.store.orNoState(s.seen, err)
}

const compareChunk = 256 << 10

func (s *session) Holds(_ context.Context, data []byte) (bool, error) {
	if err := s.check(); err != nil {
		return false, err
	}
	chunk := make([]byte, min(compareChunk, len(data)+1))
	for offset := 0; ; {
		n, err := s.file.ReadAt(chunk, int64(offset))
		if err != nil && !errors.Is(err, io.EOF) {
			return false, err
		}
		if !bytes.HasPrefix(data[offset:], chunk[:n]) {
			return false, nil
		}
		offset += n
		if n < len(chunk) {
			return offset == len(data), nil
		}
	}
}

// Write rewrites the file in place, since a Terraform that waits for the lock
// would lose its result to a rename. At every moment the file is exactly the old
// bytes, exactly the new ones, or starts with backend.SpoiledByte.
func (s *session) Write(ctx context.Context, data []byte) error {
	if len(data) == 0 {
		return errors.New("refusing to write an empty state")
	}
	if same, err := s.Holds(ctx, s.seen); err != nil {
		return err
	} else if !same {
		return fmt.Errorf("%w: another program wrote %s without taking its lock", backend.ErrChanged, s.store.path)
	}
	if err := confirmLock(s.file); isLockConflict(err) {
		return fmt.Errorf("%w: the lock on %s was lost", backend.ErrChanged, s.store.path)
	} else if err != nil {
		return err
	}
	w := rewrite{file: s.file, old: s.seen, new: data}
	if err := w.run(ctx); err != nil {
		if undoErr := w.rollBack(ctx); undoErr != nil {
			return fmt.Errorf("%w; putting the old bytes back failed too: %w", err, undoErr)
		}
		return err
	}
	s.seen = data
	if s.created {
		return disk.SyncDir(filepath.Dir(s.store.path))
	}
	return nil
}

// rewrite is one in-place write, and how far it has come.
type rewrite struct {
	file     *os.File
	old, new []byte
	spoiled  bool
	damaged  int // the old bytes before this offset may be gone
}

func (w *rewrite) run(ctx context.Context) error {
	shared := max(1, min(len(w.old), len(w.new)))
	return fault.Run(ctx,
		fault.Step{Name: "local.reserve", Do: func() error { return reserve(w.file, len(w.old), len(w.new)) }},
		fault.Step{Name: "local.spoil", Do: func() error {
			w.spoiled = true
			return w.setFirst(backend.SpoiledByte)
		}},
		// Growth comes first, so that a full disk is met while the old bytes are whole.
		fault.Step{Name: "local.grow", Do: func() error { return w.put(w.new, shared, len(w.new)) }},
		fault.Step{Name: "local.overwrite", Do: func() error {
			w.damaged = shared
			return w.put(w.new, 1, shared)
		}},
		fault.Step{Name: "local.truncate", Do: func() error {
			w.damaged = len(w.old)
			return w.cut(len(w.new))
		}},
		fault.Step{Name: "local.unspoil", Do: func() error { return w.setFirst(w.new[0]) }},
	)
}

func (w *rewrite) rollBack(ctx context.Context) error {
	if !w.spoiled || len(w.old) == 0 {
		return w.cut(len(w.old)) // gives back what was reserved
	}
	return fault.Run(ctx, fault.Step{Name: "local.rollback", Do: func() error {
		if err := w.setFirst(backend.SpoiledByte); err != nil {
			return err
		}
		if err := w.put(w.old, 1, max(1, w.damaged)); err != nil {
			return err
		}
		if err := w.cut(len(w.old)); err != nil {
			return err
		}
		return w.setFirst(w.old[0])
	}})
}

func (w *rewrite) put(data []byte, from, to int) error {
	_, err := w.file.WriteAt(data[from:to], int64(from))
	return err
}

func (w *rewrite) cut(size int) error {
	if err := w.file.Truncate(int64(size)); err != nil {
		return err
	}
	return w.file.Sync()
}

func (w *rewrite) setFirst(b byte) error {
	if _, err := w.file.WriteAt([]byte{b}, 0); err != nil {
		return err
	}
	return w.file.Sync()
}
