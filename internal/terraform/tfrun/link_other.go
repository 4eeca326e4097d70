//go:build !windows

package tfrun

import "os"

func link(target, path string) error { return os.Symlink(target, path) }
