//go:build unix

package emulator

import (
	"os"
	"os/exec"
	"syscall"
)

func attach(cmd *exec.Cmd, terminal *os.File) {
	if cmd.Stdin == nil {
		cmd.Stdin = terminal
	}
	if cmd.Stdout == nil {
		cmd.Stdout = terminal
	}
	cmd.Stderr = terminal
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 2}
}
