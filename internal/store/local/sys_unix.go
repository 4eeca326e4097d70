//go:build unix

package local

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

const isMandatoryLock = false

func lockFile(file *os.File) error {
	return unix.FcntlFlock(file.Fd(), setLock, &unix.Flock_t{Type: unix.F_WRLCK})
}

// confirmLock takes the lock again, in case it was dropped without notice.
func confirmLock(file *os.File) error { return lockFile(file) }

func unlockFile(file *os.File) error {
	return unix.FcntlFlock(file.Fd(), setLock, &unix.Flock_t{Type: unix.F_UNLCK})
}

func lockedElsewhere(file *os.File) bool {
	lock := unix.Flock_t{Type: unix.F_RDLCK}
	return unix.FcntlFlock(file.Fd(), getLock, &lock) == nil && lock.Type != unix.F_UNLCK
}

func isLockConflict(err error) bool {
	return errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EACCES)
}
