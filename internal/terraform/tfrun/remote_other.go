//go:build !unix

package tfrun

import "os/exec"

// interruptOnce leaves the interrupt to the console, which sends it to cmd too.
func interruptOnce(cmd *exec.Cmd) { cmd.Cancel = func() error { return nil } }
