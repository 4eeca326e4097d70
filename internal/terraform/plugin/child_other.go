//go:build !linux

package plugin

import (
	"os"
	"os/exec"
)

// Supported reports that a provider ends with this process, even when that is killed.
const Supported = false

func endWithParent(*exec.Cmd) {}

func killWithChildren(process *os.Process) error { return process.Kill() }
