//go:build !unix

package tfrun

import "os/exec"

func killWithProviders(*exec.Cmd) {}
