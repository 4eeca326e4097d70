//go:build unix

package txn

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives path the group and owner of the file that it replaced, as far as this user may.
func keepOwner(path string, replaced fs.FileInfo) {
	if stat, ok := replaced.Sys().(*syscall.Stat_t); ok && os.Lchown(path, int(stat.Uid), int(stat.Gid)) != nil {
		_ = os.Lchown(path, -1, int(stat.Gid))
	}
}
