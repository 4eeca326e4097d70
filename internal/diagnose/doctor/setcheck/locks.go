package setcheck

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/locks"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
)

// Codes for locks.
var (
	StaleLock   = doctor.Register("stale-lock", "A state of the set is locked, and the holder is proven to have ended.")
	OldLock     = doctor.Register("old-lock", "A state of the set has been locked for long, and nothing shows whether the holder has ended.")
	LocksUnseen = doctor.Register("locks-unseen", "The locks of a state of the set cannot be seen, or it is not known where they are kept.")
)

// longLock is more than nearly any apply takes.
const longLock = 3 * time.Hour

func staleLocks(ctx context.Context, sess *session.Session, m stateset.Member, flags []string) (findings []Finding) {
	target := m.Target.Native()
	if !locks.CanPeek(target.Store) {
		return nil
	}
	target.MustExist = false // It has just been read.
	found, err := locks.Find(ctx, sess, target)
	if err != nil {
		// A read-only role may see the state and not its locks.
		return []Finding{{Finding: doctor.Finding{
			Code: LocksUnseen, Severity: doctor.Note,
			Explanation: "Its locks cannot be seen: " + sess.Message(ctx, err),
			Cure:        "Add its root module to the set, or name its locking in the pattern's query. To try it alone: " + commandWith(flags, "lock"),
		}}}
	}
	for _, lock := range found.Report().Locks {
		if finding, isStale := judgeLock(lock, commandWith(flags, "unlock", lock.ID)); isStale {
			findings = append(findings, Finding{Finding: finding})
		}
	}
	return findings
}

func judgeLock(lock locks.Lock, unlock string) (finding doctor.Finding, isStale bool) {
	if lock.Leftover || lock.Liveness == backend.Alive {
		return doctor.Finding{}, false
	}
	holder := cmp.Or(lock.Who, "someone unknown")
	if lock.Liveness == backend.Dead {
		return doctor.Finding{
			Code: StaleLock, Severity: doctor.Warning,
			Explanation: fmt.Sprintf("It is locked by %s, and the lock is proven stale: %s.", holder, lock.Evidence),
			Cure:        "Release it: " + unlock,
		}, true
	}
	since := "at a time that the lock does not record"
	if lock.AgeSeconds != nil {
		age := time.Duration(*lock.AgeSeconds) * time.Second
		if age < longLock {
			return doctor.Finding{}, false
		}
		since = fmt.Sprintf("%d hours ago", int(age.Hours()))
	}
	return doctor.Finding{
		Code: OldLock, Severity: doctor.Warning,
		Explanation: fmt.Sprintf("It was locked by %s %s. That is no proof that the run has ended: %s.", holder, since, lock.Evidence),
		Cure:        "Ask the holder. If the run has ended: " + unlock,
	}, true
}
