//go:build unix

package scratchdir

import (
	"io/fs"
	"os"
	"syscall"
)

// isOurs reports whether a file belongs to the user who runs this process.
func isOurs(file fs.FileInfo) bool {
	stat, ok := file.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}
