//go:build unix

package tfrun

import (
	"os"
	"os/exec"
	"syscall"
)

// interruptOnce keeps the terminal's Ctrl-C from cmd, and makes cancelling it one interrupt, after which Terraform still unlocks.
func interruptOnce(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
}
