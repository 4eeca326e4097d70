package backend

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// processTable identifies this boot of this machine, and the namespaces that give a
// process its ID and start time. It is "" if /proc does not show our own table.
func processTable() string {
	boot, bootErr := os.ReadFile("/proc/sys/kernel/random/boot_id")
	pids, pidsErr := os.Readlink("/proc/self/ns/pid")
	clock, _ := os.Readlink("/proc/self/ns/time") // Older kernels have none.
	if self, _ := os.Readlink("/proc/self"); bootErr != nil || pidsErr != nil || self != strconv.Itoa(os.Getpid()) {
		return ""
	}
	return fingerprint(append(boot, pids+clock...))
}

// processStart tells whether a process runs and, if so, the clock tick at which it began.
func processStart(pid int) (string, Liveness) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		// /proc may hide other users' processes, which the null signal still finds.
		if errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
			return "", Dead
		}
		return "", Unknown
	}
	const state, startTime = 0, 19 // counted from after the name, which may hold anything
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	switch {
	case len(fields) <= startTime:
		return "", Unknown
	case fields[state] == "Z" || fields[state] == "X":
		return "", Dead
	}
	return fields[startTime], Alive
}
