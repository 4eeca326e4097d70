//go:build !unix

package emulator

import (
	"os"
	"os/exec"
)

// attach is never reached, since no pseudo-terminal opens here.
func attach(*exec.Cmd, *os.File) {}
