package txn

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/backend/bridge"
	"github.com/tfsurgeon/tfsurgeon/internal/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// This file has what differs for a state that Terraform writes for us: its bytes are
// not ours, its lock is met only when writing, and its copies may be encrypted.

// same reports whether a copy is what a side stores, as far as its backend keeps what it is given.
func (s *Side) same(kept, stored []byte) bool {
	return bytes.Equal(kept, stored) || s.rewriter != nil && s.rewriter.Same(kept, stored)
}

// asStored gives a candidate the serial that will really be stored.
func (s *Side) asStored(candidate *statefile.State) (*statefile.State, error) {
	if s.rewriter == nil || candidate == nil {
		return candidate, nil
	}
	data, err := s.rewriter.Expect(candidate.Bytes())
	if err != nil {
		return nil, s.refuse(err)
	}
	return statefile.Parse(data)
}

// takeBridged reads a side whose session holds nothing, so that a dry run foresees what a write would store.
func (s *Side) takeBridged(ctx context.Context) (taken bool, err error) {
	if _, bridged := s.Target.Store.(bridgedStore); !bridged {
		return false, nil
	}
	if s.session, err = s.Target.Store.Lock(ctx, backend.LockInfo{}); err != nil {
		return true, err
	}
	s.rewriter, _ = s.session.(backend.Rewriter)
	return true, s.read(ctx, s.session.Read)
}

type bridgedStore interface {
	Root() tfrun.Root
	Encrypted() bool
}

func (s *Side) encrypted() bool {
	store, ok := s.Target.Store.(bridgedStore)
	return ok && store.Encrypted()
}

// checkStaysEncrypted refuses to write a plain state beside an encrypted one, whose objects it may have been given.
func (t *Txn) checkStaysEncrypted() error {
	i := slices.IndexFunc(t.Sides, (*Side).encrypted)
	for _, side := range t.Sides {
		if i >= 0 && side.Candidate != nil && !side.encrypted() && side.gains() {
			return fmt.Errorf("%s is encrypted and %s is not, so secrets would be stored in the clear. Name a root module that encrypts its state too",
				t.Sides[i].location(), side.location())
		}
	}
	return nil
}

// gains reports whether the proposal does more than take things away.
func (s *Side) gains() bool {
	changes := s.Difference()
	return slices.ContainsFunc(changes.Objects, func(c diff.ObjectChange) bool { return c.Kind == diff.Added || len(c.Attributes) > 0 }) ||
		slices.ContainsFunc(changes.Outputs, func(c diff.OutputChange) bool { return c.Kind != diff.Removed })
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

// seal replaces the record's copies of encrypted states with ciphertext.
func (t *Txn) seal(ctx context.Context, r *journal.Record) error {
	if r.Reverts == "" { // An undo only gives back what a state had.
		if err := t.checkStaysEncrypted(); err != nil {
			return err
		}
	}
	for i, side := range t.writeOrder() {
		sealer, ok := side.session.(backend.Sealer)
		if !ok || side.proposed() == nil {
			continue
		}
		after, err := sealer.Seal(ctx, side.proposed())
		before := side.content()
		if err == nil && before != nil {
			before, err = sealer.Seal(ctx, before)
		}
		if err != nil {
			return err
		}
		r.States[i].Before, r.States[i].After = journal.NewCopy(before), journal.NewCopy(after)
	}
	return nil
}

// decryptAdvice says how to read an encrypted copy by hand.
const decryptAdvice = "To read an encrypted copy, save it as terraform.tfstate in an empty directory, " +
	"put the encryption block that applied then in a main.tf there (or set TF_ENCRYPTION), and run `tofu state pull`"

// LoadState returns one of a state's two copies, decrypted if need be with the keys of its root module.
// The binary is as in tfrun.Root. A nil copy gives nil.
func LoadState(ctx context.Context, j *journal.Journal, r *journal.Record, state journal.State, c *journal.Copy, binary string) ([]byte, error) {
	data, err := j.Load(r, c)
	if err != nil || state.RootDir == "" || !tfrun.IsEncrypted(data) {
		return data, err
	}
	serial := state.SerialAfter
	if c == state.Before {
		serial = state.SerialBefore
	}
	if data, err = bridge.Unseal(ctx, tfrun.Root{Dir: state.RootDir, Workspace: state.Workspace, Binary: binary}, data, serial); err != nil {
		return nil, fmt.Errorf("cannot decrypt %s: %w\n%s. `tfsurgeon push` stores the result", j.Path(r, c), err, decryptAdvice)
	}
	return data, nil
}

// load is LoadState. Only a store that encrypts again is given a decrypted copy.
func (t *Txn) load(r *journal.Record, state journal.State, c *journal.Copy) ([]byte, error) {
	if side := t.side(state.Location); side != nil {
		if store, ok := side.Target.Store.(bridgedStore); ok {
			return LoadState(context.Background(), t.Journal(), r, state, c, store.Root().Binary)
		}
	}
	return t.Journal().Load(r, c)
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
	source, holds := state.After, holdsNew
	if state.Before != nil && now.Serial() == state.SerialBefore && (state.LineageBefore == "" || now.Lineage() == state.LineageBefore) {
		source, holds = state.Before, holdsOld
	}
	data, err := t.load(r, state, source)
	if err != nil || !t.side(state.Location).same(data, stored) {
		return holdsForeign, err
	}
	return holds, nil
}

// noteEncrypted is the note of a finished record, which tells how to read any encrypted copies.
func noteEncrypted(j *journal.Journal, r *journal.Record, sides []*Side) string {
	for i, side := range sides {
		if !side.encrypted() {
			continue
		}
		if data, _ := j.Load(r, r.States[i].After); tfrun.IsEncrypted(data) {
			return decryptAdvice
		}
	}
	return ""
}
