package backend

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/user"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/tfsurgeon/tfsurgeon/internal/base/backoff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
)

// LockInfo describes a lock's holder, in Terraform's own seven keys.
type LockInfo struct {
	ID        string
	Operation string
	Info      string
	Who       string
	Version   string
	Created   time.Time
	Path      string // filled in by the store
}

// MayBeApply is also true where the server does not record the operation.
func (info *LockInfo) MayBeApply() bool {
	return info != nil && (info.Operation == "OperationTypeApply" || info.Operation == "")
}

// NewLockInfo describes this process. Everyone who meets the lock sees the operation.
func NewLockInfo(operation string) LockInfo {
	return LockInfo{ID: uuid.NewString(), Operation: operation, Who: Who(), Created: time.Now().UTC()}
}

// Who returns user@host for this process.
func Who() string {
	name := "unknown"
	if u, err := user.Current(); err == nil {
		name = u.Username
	}
	host, _ := os.Hostname()
	return name + "@" + host
}

// ParseLockInfo reads stored lock info. It returns nil if that is unreadable.
func ParseLockInfo(data []byte) *LockInfo {
	var info LockInfo
	if json.Unmarshal(data, &info) != nil || info.ID == "" {
		return nil
	}
	return &info
}

// LockedError means that someone else holds the lock.
type LockedError struct {
	Location string
	Holder   *LockInfo     // nil if the lock info is missing or unreadable
	Waited   time.Duration // zero after a single attempt
	Cure     string        // how to release it, where `tfsurgeon lock` cannot tell
}

// Held says who holds what, without the advice that Error adds.
func (e *LockedError) Held() string {
	text := e.Location + " is locked"
	if h := e.Holder; h != nil {
		text += fmt.Sprintf(" by %q", h.Who)
		if h.Operation != "" {
			text += fmt.Sprintf(" for %q", h.Operation)
		}
		if !h.Created.IsZero() {
			text += " since " + h.Created.UTC().Format(time.RFC3339)
		}
		text += fmt.Sprintf(" (lock ID %q)", h.ID)
	} else {
		text += " by an unknown holder (its lock info is missing or unreadable)"
	}
	return text
}

func (e *LockedError) Error() string {
	text := e.Held()
	if e.Waited > 0 {
		return fmt.Sprintf("%s, still after %s. Try again when the holder has finished", text, e.Waited)
	}
	return text + ". Try again later. " + cmp.Or(e.Cure, "If its holder has died, see `tfsurgeon lock`")
}

// Hint says how to wait.
func (e *LockedError) Hint(frontend hint.Frontend) string {
	if e.Waited > 0 {
		return ""
	}
	return hint.Sprintf(frontend, "To wait for the lock, add %s.", hint.LockTimeout.To("5m"))
}

var lockPauses = backoff.Policy{First: 20 * time.Millisecond, Longest: 2 * time.Second}

// Acquire locks store, retrying with backoff for up to timeout while the lock is
// held. It calls waiting, unless that is nil, once before the first pause.
func Acquire(ctx context.Context, store Store, info LockInfo, timeout time.Duration, waiting func(*LockedError)) (Session, error) {
	deadline := time.Now().Add(timeout)
	info.Info = strings.TrimSpace(info.Info + " " + processStamp())
	for attempt := 0; ; attempt++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		info.Created = time.Now().UTC()
		session, err := store.Lock(ctx, info)
		var locked *LockedError
		if !errors.As(err, &locked) {
			return session, err
		}
		left := time.Until(deadline)
		if left <= 0 {
			locked.Waited = max(timeout, 0)
			return nil, err
		}
		if waiting != nil && attempt == 0 {
			waiting(locked)
		}
		if err := backoff.Pause(ctx, min(lockPauses.Delay(attempt), left)); err != nil {
			return nil, err
		}
	}
}
