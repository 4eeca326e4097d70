package cos

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

func (s *store) lockName() string { return s.object + lockSuffix }

// readLock does not check the MD5: a lock file keeps Terraform out whether it can read it or not.
func (s *store) readLock(ctx context.Context) (object, error) {
	lock, err := s.bucket.download(ctx, s.lockName(), liveVersion)
	if err != nil {
		return object{}, fmt.Errorf("reading the lock of %s: %w", s.Location(), err)
	}
	return lock, nil
}

// checkFree returns a *backend.LockedError if there is a lock file.
func (s *store) checkFree(ctx context.Context) error {
	lock, err := s.readLock(ctx)
	if err == nil && lock.exists {
		return &backend.LockedError{Location: s.Location(), Holder: backend.ParseLockInfo(lock.data)}
	}
	return err
}

func (s *store) Lock(ctx context.Context, info backend.LockInfo) (backend.Session, error) {
	info.Path = s.lockName()
	content, err := json.Marshal(info)
	if err != nil {
		return nil, err
	}
	// Looking first spares those who wait the tag, which a kill would leave behind.
	if err := s.checkFree(ctx); err != nil {
		return nil, err
	}
	lingering, stop := backend.WithGrace(ctx)
	defer stop()
	if err := s.takeTag(lingering); err != nil {
		return nil, err
	}
	lockErr := s.createLock(lingering, content)

	detached, cancel := backend.Detach(ctx)
	defer cancel()
	tagErr := s.deleteTag(detached)
	switch {
	case lockErr == nil:
		return backend.UnlockIfCancelled(ctx, &session{store: s, lock: content, hasTag: tagErr != nil})
	case tagErr == nil, errors.As(lockErr, new(*backend.StillLockedError)): // Releasing that lock deletes the tag too.
		return nil, lockErr
	}
	// It must not pass for a lock that is worth waiting for.
	return nil, backend.StillLocked(fmt.Errorf("%s; and %w", lockErr.Error(), tagErr), s.tagID())
}

// takeTag returns nil once the tag is ours.
func (s *store) takeTag(ctx context.Context) error {
	unsure, err := s.createTag(ctx)
	if unsure && hasCode(err, codeTagExists) {
		// It is ours, from the attempt whose answer was lost, unless someone gives it back.
		unsure, err = s.claimTag(ctx)
	}
	switch {
	case err == nil:
		return nil
	case unsure:
		return backend.StillLocked(fmt.Errorf("locking %s: %w", s.Location(), err), s.tagID())
	case !hasCode(err, codeTagExists):
		return fmt.Errorf("locking %s: %w", s.Location(), err)
	}
	if err := s.checkFree(ctx); err != nil {
		return err
	}
	cure := fmt.Sprintf("It has a lock tag and no lock file, so someone is taking the lock or was killed doing so. If that lasts, run `tfsurgeon unlock %s`", s.tagID())
	return &backend.LockedError{Location: s.Location(), Cure: cure}
}

// claimTag takes a tag that stays for ours, and otherwise creates it anew. Its results are those of createTag.
func (s *store) claimTag(ctx context.Context) (unsure bool, err error) {
	stays, err := s.tagStays(ctx)
	if err != nil || stays {
		return true, err
	}
	return s.createTag(ctx)
}

// createLock needs the tag.
func (s *store) createLock(ctx context.Context, content []byte) error {
	if err := s.checkFree(ctx); err != nil {
		return err
	}
	err := s.bucket.replace(ctx, s.lockName(), object{}, content)
	if hasCode(err, codeObjectExists) {
		return s.lockThatCameFirst(ctx, content)
	}
	if errors.As(err, new(*lostAnswerError)) {
		return backend.StillLocked(fmt.Errorf("locking %s: %w", s.Location(), err), md5Of(content))
	}
	if err != nil {
		return fmt.Errorf("locking %s: %w", s.Location(), err)
	}
	return nil
}

// lockThatCameFirst returns nil if the lock file is ours, from an earlier attempt that arrived late.
func (s *store) lockThatCameFirst(ctx context.Context, content []byte) error {
	lock, err := s.readLock(ctx)
	if err != nil {
		return backend.StillLocked(err, md5Of(content))
	}
	if bytes.Equal(lock.data, content) {
		return nil
	}
	return &backend.LockedError{Location: s.Location(), Holder: backend.ParseLockInfo(lock.data)}
}

// removeLock deletes the lock file if it has this content. Every attempt looks first, since
// after a deletion whose answer was lost, the file that is there is the next holder's.
func (s *store) removeLock(ctx context.Context, content []byte) error {
	_, err := rest.Retry(ctx, func() error {
		lock, err := s.bucket.downloadOnce(ctx, s.lockName(), liveVersion)
		if err != nil || !lock.exists || !bytes.Equal(lock.data, content) {
			return err
		}
		return s.bucket.remove(ctx, s.lockName())
	})
	if err != nil {
		return fmt.Errorf("releasing the lock of %s: %w", s.Location(), err)
	}
	return nil
}
