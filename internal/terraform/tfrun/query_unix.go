//go:build unix

package tfrun

import (
	"os/exec"
	"syscall"
)

// killWithProviders makes cancelling cmd end its children too. An interrupt
// would not do: Terraform waits for a list that is being retried.
func killWithProviders(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
