//go:build unix && !aix

package liveness

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Claim locks a marker for as long as it is open.
func Claim(marker *os.File) error { return unix.Flock(int(marker.Fd()), unix.LOCK_EX|unix.LOCK_NB) }

func probe(marker *os.File) error { return unix.Flock(int(marker.Fd()), unix.LOCK_SH|unix.LOCK_NB) }

func isHeld(err error) bool { return errors.Is(err, unix.EWOULDBLOCK) }

// IsUser reports whether a file belongs to the user who runs this process.
func IsUser(file fs.FileInfo) bool {
	stat, ok := file.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}
