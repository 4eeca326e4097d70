package txn

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// This file has what differs for a state that Terraform writes for us: its bytes are
// not ours, and its lock is met only when writing.

// same reports whether a copy is what a side stores, as far as its backend keeps what it is given.
func (s *Side) same(kept, stored []byte) bool {
	return bytes.Equal(kept, stored) || (s.rewriter != nil && s.rewriter.Same(kept, stored))
}

// asStored gives a candidate the serial that will really be stored.
func (s *Side) asStored(candidate *statefile.State) (*statefile.State, error) {
	if s.rewriter == nil || candidate == nil {
		return candidate, s.checkStorable(candidate)
	}
	data, err := s.rewriter.Expect(candidate.Bytes())
	if err != nil {
		return nil, s.refuse(err)
	}
	return statefile.Parse(data)
}

// checkStorable lets a store refuse a candidate before anyone is asked about it.
func (s *Side) checkStorable(candidate *statefile.State) error {
	admitter, ok := s.Target.Store.(backend.WriteChecker)
	if !ok || candidate == nil {
		return nil
	}
	if err := admitter.Admit(s.Stored, candidate.Bytes()); err != nil {
		return s.refuse(err)
	}
	return nil
}

// readThroughTerraform reads a side whose session holds nothing, so that a dry run foresees what a write would store.
func (s *Side) readThroughTerraform(ctx context.Context) (taken bool, err error) {
	if _, bridged := s.Target.Store.(pullPushStore); !bridged {
		return false, nil
	}
	s.session, err = s.Target.Store.Lock(ctx, backend.LockInfo{})
	if err != nil {
		return true, err
	}
	s.rewriter, _ = s.session.(backend.Rewriter)
	return true, s.read(ctx, s.session.Read)
}

type pullPushStore interface {
	Root() tfrun.Root
}

const pushRetryDelay = time.Second

// write waits for a lock that is met only now. Terraform must not do the waiting: each try needs a fresh comparison.
func (s *Side) write(ctx context.Context, data []byte) error {
	deadline := time.Now().Add(s.opts.LockTimeout)
	for first := true; ; first = false {
		err := s.session.Write(ctx, data)
		locked, ok := errors.AsType[*backend.LockedError](err)
		if !ok || s.rewriter == nil {
			return err
		}
		if time.Now().After(deadline) {
			locked.Waited = max(s.opts.LockTimeout, 0)
			return err
		}
		if first && s.opts.Waiting != nil {
			s.opts.Waiting(locked)
		}
		select {
		case <-s.interrupted:
			return err
		case <-time.After(pushRetryDelay):
		}
	}
}

// readBack checks that data is stored. A rewritten state becomes the candidate, so that its serial is the one reported.
func (s *Side) readBack(ctx context.Context, data []byte) (bool, error) {
	if s.rewriter == nil {
		return backend.Holds(ctx, s.session, data)
	}
	stored, err := s.session.Read(ctx)
	if err != nil || !s.rewriter.Same(data, stored) {
		return false, err
	}
	s.Candidate, err = statefile.Parse(stored)
	return true, err
}

// classifyRewritten is classify by serial and objects.
func (t *Txn) classifyRewritten(r *journal.Record, state journal.State, stored []byte) (holding, error) {
	if stored == nil && state.Before == nil {
		return holdsOld, nil
	}
	now, err := statefile.Parse(stored)
	if err != nil {
		return holdsForeign, nil //nolint:nilerr // What does not parse is not ours.
	}
	source := state.After
	holds := holdsNew
	if state.Before != nil && now.Serial() == state.SerialBefore && (state.LineageBefore == "" || now.Lineage() == state.LineageBefore) {
		source = state.Before
		holds = holdsOld
	}
	data, err := t.load(r, state, source)
	if err != nil || !t.side(state.Location).same(data, stored) {
		return holdsForeign, err
	}
	return holds, nil
}
