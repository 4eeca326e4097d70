package s3

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

const stateLocking = "Add what the team's backend block has: use_lockfile=true, dynamodb_table=NAME, both, or use_lockfile=false if it does not lock"

type session struct {
	*store
	clients *clients
	id      string
	held    []locker
	ended   bool
	// base is what was last read or written, and nil before that.
	base *snapshot
	// created is true once this session has made the object.
	created bool
}

func (s *session) Read(ctx context.Context) ([]byte, error) {
	s.base = nil
	found, err := s.look(ctx, s.clients)
	if err != nil {
		return nil, err
	}
	data, err := s.state(found)
	if !is[*StaleDigestError](err) {
		s.base = &found
	}
	return data, err
}

// Write removes the digest row while it replaces the object. Terraform accepts a
// missing row and refuses a stale one, so a crash at any point leaves a state that loads.
func (s *session) Write(ctx context.Context, data []byte) error {
	if err := s.checkWritable(ctx); err != nil {
		return err
	}
	row := s.digestRow(s.clients)
	old := s.base.digest
	if old != "" {
		if err := row.deleteHolding(ctx, text(old)); conditionFailed(err) {
			return backend.Changed(s.Location())
		} else if err != nil {
			return failure("update "+row.String(), err)
		}
	}
	var w attemptWatcher
	etag, err := s.replace(ctx, data, &w)
	if err != nil {
		if old != "" && !w.mayHaveLanded {
			_ = row.put(context.WithoutCancel(ctx), old, rowAbsent) // its absence does no harm
		}
		return err
	}
	s.created = s.created || !s.base.exists
	s.base.exists = true
	s.base.data = data
	s.base.etag = etag
	s.base.digest = ""
	if s.table == "" || len(data) == 0 {
		return nil
	}
	digest := digestOf(data)
	if err := row.put(context.WithoutCancel(ctx), digest, ""); err != nil {
		return fmt.Errorf("the state was written, but its digest may be missing: %w", failure("update "+row.String(), err))
	}
	s.base.digest = digest
	return nil
}

func (s *session) checkWritable(ctx context.Context) error {
	switch {
	case s.ended:
		return backend.LockLost(s.Location())
	case s.base == nil:
		return errors.New("a state must be read before it is written")
	case s.lockingUnstated && s.base.exists && !s.created:
		return fmt.Errorf("%s exists, and %w. %s", s.Location(), backend.ErrLockingUnstated, stateLocking)
	}
	for _, l := range s.held {
		found, err := l.find(ctx)
		if err != nil {
			return failure("read "+l.String(), err)
		}
		if found == nil || found.id != s.id {
			return fmt.Errorf("%w: someone removed %s", backend.LockLost(s.Location()), l)
		}
	}
	return nil
}

func (s *session) Unlock(ctx context.Context) error {
	s.ended = true
	ctx, cancel := backend.Detach(ctx)
	defer cancel()
	if _, err := releaseAll(ctx, s.held, s.id); err != nil {
		return backend.StillLocked(err, s.id)
	}
	s.held = nil
	return nil
}
