package liveness

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// Claim locks a marker for as long as it is open.
func Claim(marker *os.File) error { return lockFirstByte(marker, windows.LOCKFILE_EXCLUSIVE_LOCK) }

func probe(marker *os.File) error { return lockFirstByte(marker, 0) }

func isHeld(err error) bool { return errors.Is(err, windows.ERROR_LOCK_VIOLATION) }

// lockFirstByte works on an empty file too, as a range may lie past the end.
func lockFirstByte(file *os.File, flags uint32) error {
	return windows.LockFileEx(windows.Handle(file.Fd()), flags|windows.LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, new(windows.Overlapped))
}

// IsUser is true of every file, since each user has a temporary folder of their own.
func IsUser(fs.FileInfo) bool { return true }
