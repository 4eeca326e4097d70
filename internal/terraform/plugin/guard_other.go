//go:build !linux && !darwin

package plugin

import (
	"errors"
	"os/exec"
)

// Supported reports that a provider ends with this process, even when that is killed.
const Supported = false

type guard struct{}

func startGuard(*exec.Cmd) (*guard, error) { return nil, errors.ErrUnsupported }

func (*guard) end() {}
