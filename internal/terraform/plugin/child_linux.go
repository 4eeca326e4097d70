package plugin

import (
	"os"
	"os/exec"
	"syscall"
)

// Supported reports that a provider ends with this process, even when that is killed.
const Supported = true

func endWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

func killWithChildren(process *os.Process) error { return syscall.Kill(-process.Pid, syscall.SIGKILL) }
