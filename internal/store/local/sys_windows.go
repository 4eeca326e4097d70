package local

import (
	"errors"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// A Windows lock also keeps readers out.
const isMandatoryLock = true

// lockFile locks the same range as Terraform.
func lockFile(file *os.File) error {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	return windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 0, math.MaxUint32, new(windows.Overlapped))
}

// confirmLock has nothing to do, as the lock lasts as long as its handle.
func confirmLock(*os.File) error { return nil }

func unlockFile(file *os.File) error {
	return windows.UnlockFileEx(windows.Handle(file.Fd()), 0, 0, math.MaxUint32, new(windows.Overlapped))
}

// lockedElsewhere is false for any file that could be read.
func lockedElsewhere(*os.File) bool { return false }

func isLockConflict(err error) bool { return errors.Is(err, windows.ERROR_LOCK_VIOLATION) }
