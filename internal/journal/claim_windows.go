package journal

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// claim locks a marker for as long as it is open, which shows that its writer lives.
func claim(marker *os.File) { _ = lockFirstByte(marker, windows.LOCKFILE_EXCLUSIVE_LOCK) }

func claimed(path string) bool {
	marker, err := os.Open(path)
	if err != nil {
		return false
	}
	defer marker.Close()
	return errors.Is(lockFirstByte(marker, 0), windows.ERROR_LOCK_VIOLATION)
}

// lockFirstByte works on an empty file too, as a range may lie past the end.
func lockFirstByte(file *os.File, flags uint32) error {
	return windows.LockFileEx(windows.Handle(file.Fd()), flags|windows.LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, new(windows.Overlapped))
}
