package kubernetes

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/base/backoff"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

const (
	holderField    = "holderIdentity"
	infoAnnotation = "app.terraform.io/lock-info"
	// unnamedHolder is the ID of a Lease whose holder is empty, which keeps Terraform out all the same.
	unnamedHolder = "unnamed"
)

func (s *store) leaseName() string { return "lock-" + s.name() }

func (s *store) readLease(ctx context.Context) (object, error) {
	lease, err := s.api.get(ctx, leases, s.leaseName())
	if err != nil {
		return object{}, fmt.Errorf("reading the lock of %s: %w", s.Location(), err)
	}
	return lease, nil
}

// holderOf returns the lock's ID, or "" if the Lease is free.
func holderOf(lease object) string {
	var id *string
	if json.Unmarshal(lease.Spec[holderField], &id) != nil || id == nil {
		return ""
	}
	return cmp.Or(*id, unnamedHolder)
}

func isHeldBy(lease object, id string) bool { return id != "" && holderOf(lease) == id }

func infoOf(lease object) *backend.LockInfo {
	return backend.ParseLockInfo([]byte(lease.Metadata.Annotations[infoAnnotation]))
}

func (s *store) Lock(ctx context.Context, info backend.LockInfo) (backend.Session, error) {
	lease, err := s.readLease(ctx)
	if err != nil {
		return nil, err
	}
	if holderOf(lease) != "" {
		return nil, &backend.LockedError{Location: s.Location(), Holder: infoOf(lease)}
	}
	claimed, err := s.claim(lease, info)
	if err != nil {
		return nil, err
	}
	lingering, stop := backend.WithGrace(ctx)
	defer stop()
	unsure, err := s.api.call(lingering, s.api.saving(leases, claimed), nil)
	held := &session{store: s, id: info.ID}
	if err == nil {
		return backend.UnlockIfCancelled(ctx, held)
	}
	lostRace := isOutdated(err, leases)
	failure := fmt.Errorf("locking %s: %w", s.Location(), err)
	if !lostRace && !unsure {
		return nil, failure
	}

	// The Lease may be ours, from an attempt whose answer was lost.
	detached, cancel := backend.Detach(ctx)
	defer cancel()
	lease, err = s.readLease(detached)
	switch {
	case err != nil && unsure:
		return nil, backend.StillLocked(failure, info.ID)
	case isHeldBy(lease, info.ID):
		return backend.UnlockIfCancelled(ctx, held)
	case lostRace, holderOf(lease) != "":
		return nil, &backend.LockedError{Location: s.Location(), Holder: infoOf(lease)}
	}
	return nil, failure
}

// claim returns a free or missing Lease as it is once held.
func (s *store) claim(lease object, info backend.LockInfo) (object, error) {
	text, err := json.Marshal(info)
	if err != nil {
		return object{}, err
	}
	if !lease.exists() {
		lease.Metadata = metadata{Name: s.leaseName(), Labels: s.labels()}
	}
	if lease.Metadata.Annotations == nil {
		lease.Metadata.Annotations = map[string]string{}
	}
	if lease.Spec == nil {
		lease.Spec = map[string]json.RawMessage{}
	}
	lease.Metadata.Annotations[infoAnnotation] = string(text)
	lease.Spec[holderField], err = json.Marshal(info.ID)
	return lease, err
}

// Locks implements backend.LockKeeper.
func (s *store) Locks(ctx context.Context) ([]backend.HeldLock, error) {
	lease, err := s.readLease(ctx)
	switch {
	case err != nil:
		return nil, err
	case !lease.exists():
		return nil, s.api.checkNamespace(ctx)
	case holderOf(lease) == "":
		return nil, nil
	}
	return []backend.HeldLock{{
		ID: holderOf(lease), Kind: "Lease", Holder: infoOf(lease),
		Liveness: backend.Unknown, Evidence: "a Lease outlives its holder",
	}}, nil
}

// Release implements backend.LockKeeper.
func (s *store) Release(ctx context.Context, id string) error {
	wasHeld, err := s.release(ctx, id)
	if err == nil && !wasHeld {
		return backend.ErrNoSuchLock
	}
	return err
}

// release frees the Lease if id holds it. Like Terraform, it keeps the Lease itself.
func (s *store) release(ctx context.Context, id string) (wasHeld bool, err error) {
	// A conflict comes from a lost answer or from an edit of the Lease, and reading it again settles both.
	mayPass := func(err error) bool { return isOutdated(err, leases) }
	err = backoff.Usual.Do(ctx, mayPass, func() error {
		lease, err := s.api.get(ctx, leases, s.leaseName())
		if err != nil || !isHeldBy(lease, id) {
			return err
		}
		wasHeld = true
		delete(lease.Spec, holderField)
		delete(lease.Metadata.Annotations, infoAnnotation)
		_, err = s.api.call(ctx, s.api.saving(leases, lease), nil)
		return err
	})
	if err != nil {
		return wasHeld, fmt.Errorf("releasing lock %q of %s: %w", id, s.Location(), err)
	}
	return wasHeld, nil
}
