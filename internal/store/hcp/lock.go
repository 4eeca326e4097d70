package hcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	tfe "github.com/hashicorp/go-tfe"

	"github.com/tfsurgeon/tfsurgeon/internal/base/backoff"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// The server keeps no lock info, and lets any process with the holder's token unlock.
// So our lock info travels in the lock's reason, which is how we know our own lock.
const reasonPrefix = "Locked by tfsurgeon: "

// pendingPauses wait for the server to take in a new version, which it does after it has answered.
var pendingPauses = backoff.Policy{Attempts: 20, First: 50 * time.Millisecond, Longest: 2 * time.Second}

// claim tells one lock from the next, as far as the server can.
type claim struct {
	holder reference
	reason string
}

func claimOn(w workspace) claim {
	return claim{holder: w.Relationships.LockedBy.Data, reason: w.Attributes.LockedReason}
}

func (c claim) isOn(w workspace) bool { return w.Attributes.Locked && claimOn(w) == c }

// holder gives anyone else's lock the ID that `terraform force-unlock` takes.
func (s *store) holder(c claim) *backend.LockInfo {
	text, isOurs := strings.CutPrefix(c.reason, reasonPrefix)
	if info := backend.ParseLockInfo([]byte(text)); isOurs && info != nil {
		return info
	}
	return &backend.LockInfo{ID: s.organization.name + "/" + s.name, Who: cmp.Or(c.holder.ID, "someone"), Info: c.reason}
}

// Lock leaves a missing destination to be created by the first write, so that a refused migration creates nothing.
func (s *store) Lock(ctx context.Context, info backend.LockInfo) (backend.Session, error) {
	session := &session{store: s, info: info}
	w, err := s.workspace(ctx)
	if s.isYetToBeCreated(err) {
		session.isMissing = true
		return session, nil
	}
	if err != nil {
		return nil, err
	}
	if err := s.checkTagged(ctx); err != nil {
		return nil, err
	}
	if err := session.lock(ctx, w); err != nil {
		return nil, err
	}
	return backend.UnlockIfCancelled(ctx, session)
}

// checkTagged keeps a state out of a workspace that only shares its name with one of the block's.
func (s *store) checkTagged(ctx context.Context) error {
	if !s.organization.hasTags() || !s.organization.settings.MayCreate {
		return nil
	}
	names, err := s.organization.matching(ctx, s.name)
	if err == nil && !slices.Contains(names, s.name) {
		return fmt.Errorf("%s exists, but lacks the tags or the project that the cloud block asks for; give it those, or choose another name", s.location)
	}
	return err
}

func (s *session) lock(ctx context.Context, w workspace) error {
	store := s.store
	if w.Attributes.Locked {
		return &backend.LockedError{Location: store.location, Holder: store.holder(claimOn(w))}
	}
	text, err := json.Marshal(s.info)
	if err != nil {
		return err
	}
	reason := reasonPrefix + string(text)
	graceful, cancel := backend.WithGrace(ctx)
	defer cancel()
	var answer document[workspace]
	unsure, err := rest.Retry(graceful, func() error {
		return store.api.send(graceful, http.MethodPost, w.path("actions/lock"), &tfe.WorkspaceLockOptions{Reason: &reason}, &answer)
	})
	isHeld := rest.Status(err) == http.StatusConflict
	mayHaveLocked := unsure || (rest.Status(err) == 0 && !isRateLimit(err))
	if err != nil && !isHeld && !mayHaveLocked {
		return fmt.Errorf("locking %s: %w", store.location, deniedIfHidden(err))
	}

	// The lock is known by what a read shows of it, since that is what it will be compared with.
	detached, cancelRead := backend.Detach(ctx)
	defer cancelRead()
	now, readErr := store.workspace(detached)
	found := claimOn(now)
	isAnonymous := now.Attributes.Locked && found.reason == "" // Older servers do not show the reason.
	switch {
	case readErr != nil && isHeld && !mayHaveLocked:
		return &backend.LockedError{Location: store.location}
	case readErr != nil:
		return backend.StillLocked(fmt.Errorf("locking %w", readErr), s.info.ID)
	case now.Attributes.Locked && found.reason == reason, isAnonymous && err == nil:
		s.held = &found
		return nil
	case isAnonymous && mayHaveLocked:
		return backend.StillLocked(fmt.Errorf("the answer to locking %s was lost, and the server does not say whose lock it has", store.location), store.holder(found).ID)
	case now.Attributes.Locked:
		return &backend.LockedError{Location: store.location, Holder: store.holder(found)}
	case isHeld: // The holder has just finished.
		return &backend.LockedError{Location: store.location}
	case err == nil:
		return backend.LockLost(store.location)
	}
	return fmt.Errorf("locking %s: %w", store.location, err)
}

// Locks implements backend.LockKeeper.
func (s *store) Locks(ctx context.Context) ([]backend.HeldLock, error) {
	w, err := s.workspace(ctx)
	if s.isYetToBeCreated(err) {
		return nil, nil
	}
	if err != nil || !w.Attributes.Locked {
		return nil, err
	}
	found := claimOn(w)
	holder := s.holder(found)
	lock := backend.HeldLock{ID: holder.ID, Kind: "workspace lock", Holder: holder, Liveness: backend.Unknown}
	if found.holder.Type == "runs" {
		lock.Liveness = backend.Alive
		lock.Evidence = "a run holds it until it is applied, discarded or cancelled"
	}
	return []backend.HeldLock{lock}, nil
}

// Release implements backend.LockKeeper. Forcing takes a right of its own, so it is tried last.
func (s *store) Release(ctx context.Context, id string) error {
	isWanted := func(w workspace) bool { return w.Attributes.Locked && s.holder(claimOn(w)).ID == id }
	err := s.unlock(ctx, "unlock", isWanted)
	if status := rest.Status(err); status >= http.StatusBadRequest && status < http.StatusInternalServerError {
		err = s.unlock(ctx, "force-unlock", isWanted)
	}
	return deniedIfHidden(err)
}

// unlock looks at the lock before each attempt, as the request cannot say which lock it means.
func (s *store) unlock(ctx context.Context, action string, isWanted func(workspace) bool) error {
	wasSent := false
	var readErr error
	_, err := rest.Retry(ctx, func() error {
		var w workspace
		w, readErr = s.workspace(ctx) // It has its own retries.
		switch {
		case readErr != nil:
			return nil //nolint:nilerr // It is returned below.
		case isWanted(w):
			wasSent = true
			return s.api.send(ctx, http.MethodPost, w.path("actions/"+action), nil, nil)
		case wasSent:
			return nil
		}
		return backend.ErrNoSuchLock
	})
	if err = errors.Join(err, readErr); err != nil {
		return fmt.Errorf("unlocking %s: %w", s.location, err)
	}
	return nil
}

func isStillPending(err error) bool {
	refusal, ok := errors.AsType[*rest.StatusError](err)
	return ok && strings.Contains(refusal.Detail, "still pending")
}

func (s *session) Unlock(ctx context.Context) error {
	s.isMissing = false
	if s.held == nil {
		return nil
	}
	ctx, cancel := backend.Detach(ctx)
	defer cancel()
	err := pendingPauses.Do(ctx, isStillPending, func() error { return s.store.unlock(ctx, "unlock", s.held.isOn) })
	if err != nil && !errors.Is(err, backend.ErrNoSuchLock) {
		return backend.StillLocked(err, s.store.holder(*s.held).ID)
	}
	s.held = nil
	return nil
}
