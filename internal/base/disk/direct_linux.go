package disk

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// writeDirect writes as much of a large file as it can past the page cache, and returns how much.
// Filling the cache with a backup that is flushed at once, and seldom read, costs more than the write.
func writeDirect(file *os.File, data []byte) (int, error) {
	const smallest, block = 4 << 20, 4096
	if direct := len(data) >= smallest && setFlags(file, unix.O_DIRECT) == nil; !direct {
		return 0, nil
	}
	n, err := file.Write(data[:len(data)/block*block])
	if errors.Is(err, unix.EINVAL) { // The file system wants another alignment.
		err = nil
	}
	return n, errors.Join(err, setFlags(file, 0))
}

func setFlags(file *os.File, flags int) error {
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETFL, flags)
	return err
}
