// Package liveness shows whether the process that made a file still lives. The system drops a claim
// when its process ends, however it ends.
package liveness

import (
	"io"
	"os"

	"github.com/gofrs/flock"
)

// Claim locks a marker file until it is closed. It returns nil where the file system has no locks.
func Claim(path string) io.Closer {
	lock := flock.New(path, flock.SetFlag(os.O_RDWR))
	if locked, _ := lock.TryLock(); !locked {
		return nil
	}
	return lock
}

// Claimed reports whether a process is known to hold a claim on a marker.
func Claimed(path string) bool {
	free, err := probe(path)
	return err == nil && !free
}

// Abandoned reports whether it is known that none does.
func Abandoned(path string) bool {
	free, err := probe(path)
	return err == nil && free
}

func probe(path string) (free bool, err error) {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	return lock.TryRLock()
}
