//go:build linux

package local_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/local"
)

func open(t *testing.T, path string) *os.File {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	must(t, err)
	t.Cleanup(func() { _ = file.Close() })
	return file
}

func TestLockSurvivesClosingAnotherDescriptor(t *testing.T) {
	t.Parallel()
	path := stateFile(t, state(1, 0))
	backendtest.Lock(t, local.New(path))
	wantFile(t, path, state(1, 0))
	if unix.FcntlFlock(open(t, path).Fd(), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK}) == nil {
		t.Error("Terraform's kind of lock was granted")
	}
}

func TestEmptyFileStaysForAWaiter(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "terraform.tfstate")
	session := backendtest.Lock(t, local.New(path))
	open(t, path)
	must(t, session.Unlock(t.Context()))
	wantFile(t, path, nil)
}

func TestTruncatedByTheHolderIsNotNoState(t *testing.T) {
	t.Parallel()
	path := stateFile(t, nil)
	must(t, unix.FcntlFlock(open(t, path).Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_WRLCK}))
	_, err := local.New(path).Read(t.Context())
	if locked := new(backend.LockedError); !errors.As(err, &locked) {
		t.Errorf("read: %v", err)
	}
}
