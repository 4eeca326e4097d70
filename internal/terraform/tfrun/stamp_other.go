//go:build !linux && !darwin

package tfrun

import (
	"fmt"
	"io/fs"
)

func fileStamp(info fs.FileInfo) string { return fmt.Sprint(info.Size(), info.ModTime().UnixNano()) }
