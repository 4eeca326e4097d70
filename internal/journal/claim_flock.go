//go:build unix && !aix

package journal

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// claim locks a marker for as long as it is open, which shows that its writer lives.
func claim(marker *os.File) { _ = unix.Flock(int(marker.Fd()), unix.LOCK_EX|unix.LOCK_NB) }

func claimed(path string) bool {
	marker, err := os.Open(path)
	if err != nil {
		return false
	}
	defer marker.Close()
	return errors.Is(unix.Flock(int(marker.Fd()), unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK)
}
