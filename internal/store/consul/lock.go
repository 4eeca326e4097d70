package consul

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/hashicorp/consul/api"

	"github.com/tfsurgeon/tfsurgeon/internal/base/backoff"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

const (
	lockName = ".lock"
	infoName = ".lockinfo"
	// sessionNote is how Terraform's lock info names its session.
	sessionNote = "consul session: "

	sessionTTL = 15 * time.Second
	lockDelay  = 5 * time.Second
	tidyLimit  = 15 * time.Second
)

func (s *store) Lock(ctx context.Context, info backend.LockInfo) (backend.Session, error) {
	held := &session{store: s}
	if !s.lock {
		return held, nil
	}
	// Looking first spares the cluster a session for each attempt of each waiter.
	if holder, theirs, err := s.holder(ctx); err != nil {
		return nil, err
	} else if holder != "" {
		return nil, &backend.LockedError{Location: s.Location(), Holder: theirs}
	}
	// A session whose ID is lost on the way holds nothing, and expires.
	if err := s.agent.retry(ctx, func(client *api.Client) (err error) {
		entry := &api.SessionEntry{Name: "tfsurgeon", TTL: sessionTTL.String(), LockDelay: lockDelay}
		held.id, _, err = client.Session().Create(entry, writing(ctx))
		return err
	}); err != nil {
		return nil, err
	}
	var renewing context.Context
	renewing, held.stopRenewing = context.WithCancel(context.WithoutCancel(ctx))
	go s.renew(renewing, held.id)

	err := s.acquire(ctx, held.id, info)
	if err == nil {
		return held, nil
	}
	unlockErr := held.Unlock(ctx)
	if !failedAt(err, api.KVLock) {
		return nil, errors.Join(err, unlockErr)
	}
	_, theirs, _ := s.holder(ctx) // There is none during the delay that follows a lost session.
	return nil, &backend.LockedError{Location: s.Location(), Holder: theirs}
}

// acquire takes the lock and stores its info at once. Its own session may do so twice.
func (s *store) acquire(ctx context.Context, sessionID string, info backend.LockInfo) error {
	info.Path = s.key
	info.Info = sessionNote + sessionID
	encoded, err := json.Marshal(info)
	if err != nil {
		return err
	}
	return s.agent.retry(ctx, func(client *api.Client) error {
		_, err := transact(ctx, client,
			&api.KVTxnOp{Verb: api.KVLock, Key: s.below(lockName), Session: sessionID, Flags: api.LockFlagValue},
			&api.KVTxnOp{Verb: api.KVSet, Key: s.below(infoName), Value: encoded})
		return err
	})
}

// renew keeps a session alive. It need not report failure, as every write checks the lock.
func (s *store) renew(ctx context.Context, sessionID string) {
	for backoff.Pause(ctx, sessionTTL/3) == nil {
		limited, cancel := context.WithTimeout(ctx, sessionTTL/3)
		_ = s.agent.retry(limited, func(client *api.Client) error {
			_, _, err := client.Session().Renew(sessionID, writing(limited))
			return err
		})
		cancel()
	}
}

// heldBy fails a transaction unless the session holds the lock.
func (s *store) heldBy(sessionID string) *api.KVTxnOp {
	return &api.KVTxnOp{Verb: api.KVCheckSession, Key: s.below(lockName), Session: sessionID}
}

// free removes the lock if the session holds it, then the session. In that order there is no lock delay.
func (s *store) free(ctx context.Context, sessionID string) error {
	err := s.agent.retry(ctx, func(client *api.Client) error {
		_, err := transact(ctx, client, s.heldBy(sessionID),
			&api.KVTxnOp{Verb: api.KVDelete, Key: s.below(lockName)},
			&api.KVTxnOp{Verb: api.KVDelete, Key: s.below(infoName)})
		return err
	})
	if err != nil && !failedAt(err, api.KVCheckSession) {
		return err
	}
	_ = s.agent.once(func(client *api.Client) error { // It holds nothing now.
		_, err := client.Session().Destroy(sessionID, writing(ctx))
		return err
	})
	return nil
}

// holder returns the session that holds the lock, or "", and its info if that is readable.
func (s *store) holder(ctx context.Context) (string, *backend.LockInfo, error) {
	lock, err := s.agent.get(ctx, s.below(lockName))
	if err != nil || lock == nil || lock.Session == "" {
		return "", nil, err
	}
	stored, err := s.agent.get(ctx, s.below(infoName))
	if err != nil || stored == nil {
		return lock.Session, nil, err
	}
	info := backend.ParseLockInfo(stored.Value)
	if info != nil && info.ID != lock.Session && info.Info != sessionNote+lock.Session {
		info = nil // left by an earlier holder
	}
	return lock.Session, info, nil
}

func (s *store) Locks(ctx context.Context) ([]backend.HeldLock, error) {
	sessionID, info, err := s.holder(ctx)
	if err != nil || sessionID == "" {
		return nil, err
	}
	lock := backend.HeldLock{
		ID: sessionID, Kind: "Consul session", Holder: info, Liveness: backend.Unknown,
		Evidence: "its session is valid; if the holder has stopped, Consul frees the lock in about half a minute",
	}
	if info != nil {
		lock.ID = info.ID
	}
	return []backend.HeldLock{lock}, nil
}

func (s *store) Release(ctx context.Context, id string) error {
	sessionID, info, err := s.holder(ctx)
	if err != nil {
		return err
	}
	if sessionID == "" || (id != sessionID && (info == nil || id != info.ID)) {
		return backend.ErrNoSuchLock
	}
	return s.free(ctx, sessionID)
}
