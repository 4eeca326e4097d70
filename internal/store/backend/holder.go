package backend

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// A host name proves nothing, as containers and CI runners share them. So our own locks end
// their Info with a stamp: the process ID, its start time, and the process table that has both.
var stampPattern = lazy.Regexp(` ?\[process ([1-9]\d{0,8})/(\d+)/([0-9a-f]+)\]$`)

// processStamp is "" where the system cannot identify a process.
func processStamp() string {
	table := processTable()
	started, liveness := processStart(os.Getpid())
	if table == "" || liveness != Alive {
		return ""
	}
	return fmt.Sprintf("[process %d/%s/%s]", os.Getpid(), started, table)
}

// WithoutStamp returns a lock's Info as people need it.
func WithoutStamp(info string) string { return stampPattern().ReplaceAllString(info, "") }

// WithLiveness adds to a lock what this machine can prove of a holder that its store knows nothing about.
func WithLiveness(lock HeldLock) HeldLock {
	if lock.Liveness == Alive || lock.Liveness == Dead {
		return lock
	}
	lock.Liveness = Unknown
	lock.Evidence = cmp.Or(lock.Evidence, "this kind of lock outlives its holder")
	if lock.Holder == nil {
		return lock
	}
	stamp := stampPattern().FindStringSubmatch(lock.Holder.Info)
	if stamp == nil || stamp[3] != processTable() {
		if host, err := os.Hostname(); err == nil && strings.HasSuffix(lock.Holder.Who, "@"+host) {
			lock.Evidence += "; the lock was taken on a host with this one's name, but it records no process to look for"
		}
		return lock
	}
	pid, _ := strconv.Atoi(stamp[1]) // The pattern admits only numbers that fit.
	switch started, liveness := processStart(pid); {
	case liveness == Alive && started == stamp[2]:
		lock.Liveness = Alive
		lock.Evidence = fmt.Sprintf("process %d is running on this machine", pid)
	case liveness != Unknown:
		lock.Liveness = Dead
		lock.Evidence = fmt.Sprintf("process %d on this machine has ended", pid)
	}
	return lock
}

// UnreadableLockID names a lock that has no ID of its own, by what it does hold.
func UnreadableLockID(content []byte) string { return "unreadable-" + fingerprint(content) }

func fingerprint(content []byte) string {
	sum := sha256.Sum256(content)
	return fmt.Sprintf("%x", sum[:8])
}
