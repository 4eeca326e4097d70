package cos

import (
	"context"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// Locks implements backend.LockKeeper. A tag beside a lock file is part of that lock.
func (s *store) Locks(ctx context.Context) ([]backend.HeldLock, error) {
	lock, err := s.readLock(ctx)
	if err != nil {
		return nil, err
	}
	if lock.exists {
		return []backend.HeldLock{{
			ID: md5Of(lock.data), Kind: "lock file", Holder: backend.ParseLockInfo(lock.data),
			Liveness: backend.Unknown, Evidence: "a lock file outlives its holder",
		}}, nil
	}
	tagged, err := s.tagExists(ctx)
	if err != nil || !tagged {
		return nil, err
	}
	return []backend.HeldLock{{
		ID: s.tagID(), Kind: "lock tag", Liveness: backend.Unknown,
		Evidence: "a tag with no lock file lasts only a moment, unless its holder was killed while locking",
	}}, nil
}

// Release takes the lock file's MD5 as Terraform does, the ID inside that file, or the ID of the tag.
func (s *store) Release(ctx context.Context, id string) error {
	if id == s.tagID() {
		return s.releaseTag(ctx)
	}
	lock, err := s.readLock(ctx)
	if err != nil {
		return err
	}
	holder := backend.ParseLockInfo(lock.data)
	isInnerID := holder != nil && id == holder.ID
	isNamed := isInnerID || id == md5Of(lock.data)
	if !lock.exists || !isNamed {
		return backend.ErrNoSuchLock
	}
	// The holder may have left its tag too. That goes first, while the lock file still keeps everyone out.
	if err := s.deleteTag(ctx); err != nil {
		return err
	}
	return s.removeLock(ctx, lock.data)
}

// releaseTag spares a tag that its holder is about to give back.
func (s *store) releaseTag(ctx context.Context) error {
	stays, err := s.tagStays(ctx)
	if err != nil {
		return err
	}
	if !stays {
		return backend.ErrNoSuchLock
	}
	return s.deleteTag(ctx)
}
