package tfrun

import (
	"errors"
	"os"
	"strconv"
	"syscall"
)

// stopOrphans kills the providers of a Terraform that died before it could stop
// them. terraform-exec gives Terraform a process group but does not tell us its
// number, so the group is known by working in dir and having lost its leader.
func stopOrphans(dir string) {
	entries, _ := os.ReadDir("/proc")
	for _, e := range entries {
		pid, err := strconv.Atoi(e.Name())
		if err != nil {
			continue
		}
		if cwd, _ := os.Readlink("/proc/" + e.Name() + "/cwd"); cwd != dir {
			continue
		}
		group, err := syscall.Getpgid(pid)
		if err == nil && group > 1 && group != syscall.Getpgrp() && errors.Is(syscall.Kill(group, 0), syscall.ESRCH) {
			_ = syscall.Kill(-group, syscall.SIGKILL)
		}
	}
}
