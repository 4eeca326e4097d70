//go:build linux || darwin

package plugin

import (
	"io"
	"os/exec"
	"syscall"
)

// Supported reports that a provider ends with this process, even when that is killed.
const Supported = true

// guard is a shell that leads a provider's process group. It kills the group once its input closes, as that does when we die.
type guard struct {
	cmd   *exec.Cmd
	input io.Closer
}

// startGuard puts cmd, which has yet to start, under a new guard.
func startGuard(cmd *exec.Cmd) (*guard, error) {
	shell := exec.Command("/bin/sh", "-c", "read -r _; kill -s KILL 0")
	shell.Dir = "/"
	shell.Env = []string{}
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := shell.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := shell.Start(); err != nil {
		return nil, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: shell.Process.Pid}
	return &guard{cmd: shell, input: input}, nil
}

// end kills the provider and the programs that it has started.
func (g *guard) end() {
	_ = g.input.Close()
	_ = g.cmd.Wait() // It kills itself too.
}
