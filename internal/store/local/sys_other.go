//go:build !linux

package local

import "os"

// reserve leaves it to the write, which grows the file before it overwrites anything.
func reserve(*os.File, int, int) error { return nil }

// openElsewhere cannot be answered here.
func openElsewhere(*os.File) bool { return false }
