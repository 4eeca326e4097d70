//go:build (!unix && !windows) || aix

package liveness

import (
	"errors"
	"io/fs"
	"os"
)

// Claim fails, since here a living process cannot be told from a dead one.
func Claim(*os.File) error { return errors.ErrUnsupported }

func probe(*os.File) error { return errors.ErrUnsupported }

func isHeld(error) bool { return false }

// IsUser cannot tell here, and leaves it to the file's permissions.
func IsUser(fs.FileInfo) bool { return true }
