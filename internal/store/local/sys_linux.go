package local

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// An open file description lock excludes Terraform's classic one, and unlike it
// survives the closing of another descriptor.
const (
	setLock = unix.F_OFD_SETLK
	getLock = unix.F_OFD_GETLK
)

// reserve claims the space for growth without changing the file's content.
func reserve(file *os.File, from, to int) error {
	if to <= from {
		return nil
	}
	err := unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_KEEP_SIZE, int64(from), int64(to-from))
	if errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) || errors.Is(err, unix.EFBIG) {
		return &os.PathError{Op: "reserve space in", Path: file.Name(), Err: err}
	}
	return nil // not every file system can, and growing finds out as well
}

// openElsewhere asks for a write lease, which only a file's sole user is granted.
func openElsewhere(file *os.File) bool {
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_WRLCK)
	if err == nil {
		_, _ = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK)
	}
	return errors.Is(err, unix.EAGAIN)
}
