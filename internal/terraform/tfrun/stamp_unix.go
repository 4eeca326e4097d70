//go:build linux || darwin

package tfrun

import (
	"fmt"
	"io/fs"
	"syscall"
)

// fileStamp includes the time of the last change, which no program can set.
func fileStamp(info fs.FileInfo) string {
	stamp := fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		stamp += fmt.Sprint(" ", stat.Ino, changeTime(stat))
	}
	return stamp
}
