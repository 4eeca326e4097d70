//go:build !unix

package scratchdir

import "io/fs"

// isOurs is true of every file, since on Windows each user has a temporary folder of their own.
func isOurs(fs.FileInfo) bool { return true }
