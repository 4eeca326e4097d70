package txn

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/revert"
)

// This file has the one change that is not to a state's bytes or to a file: to the checksum that a store keeps beside them.

// RepairDigest makes a store's digest agree with its state, as a transaction of its own. Until then the state cannot
// be read, so nothing is planned. It fails with backend.ErrChanged unless the two are still as they were found.
func RepairDigest(ctx context.Context, opts Options, target locate.Target, found backend.Digests, object []byte) (_ *journal.Record, err error) {
	if opts.DryRun {
		return nil, errors.New("cannot repair a digest in a dry run")
	}
	side := &Side{Target: target.Native(), Stored: object, opts: opts, interrupted: ctx.Done()}
	side.digest = &journal.DigestChange{Object: found.Actual, Before: found.Recorded, After: found.Actual}
	t := &Txn{Sides: []*Side{side}, opts: opts}
	if err := t.lock(ctx, side); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, t.Close()) }()
	if err := side.Verify(ctx, VerifyOptions{Policy: verify.Off}); err != nil {
		return nil, err
	}
	record, failure := t.commit(ctx, CommitOptions{})
	if failure != nil {
		opts.Tally.Add(failure.Written)
		return nil, failure
	}
	opts.Tally.Add(journal.OnlyEarlierWork)
	return record, nil
}

// proposeDigestUndo proposes to put back the digest that a transaction replaced.
func (s *Side) proposeDigestUndo(ctx context.Context, done journal.DigestChange, undo *Undo) error {
	now, err := s.readDigests(ctx)
	if err != nil {
		return err
	}
	if now != (backend.Digests{Recorded: done.After, Actual: done.Object}) {
		return fmt.Errorf("%w: its digest no longer is the one that was repaired", revert.ErrMovedOn)
	}
	s.digest = &journal.DigestChange{Object: done.Object, Before: done.After, After: done.Before}
	undo.Warnings = append(undo.Warnings, fmt.Sprintf("this sets the digest of %s back to %q. Terraform then refuses to read the state, until it is repaired again.", s.location(), done.Before))
	return nil
}

func (s *Side) readDigests(ctx context.Context) (backend.Digests, error) {
	keeper, ok := s.Target.Native().Store.(backend.DigestKeeper)
	if !ok {
		return backend.Digests{}, fmt.Errorf("%s keeps no digest", s.location())
	}
	return keeper.Digests(ctx)
}

// storeDigest writes the proposed digest, and reads it back. It reports whether the backend refused to start.
func (s *Side) storeDigest(ctx context.Context) (refused bool, err error) {
	setter, ok := s.session.(backend.DigestSetter)
	if !ok {
		return true, fmt.Errorf("%s keeps no digest", s.location())
	}
	expected := backend.Digests{Recorded: s.digest.Before, Actual: s.digest.Object}
	if err := setter.SetDigest(ctx, expected, s.digest.After); err != nil {
		return errors.Is(err, backend.ErrChanged), err
	}
	holds, err := s.classifyDigest(ctx, *s.digest)
	if err == nil && holds != holdsNew {
		err = fmt.Errorf("%s does not have the digest that was just written", s.location())
	}
	return false, err
}

func (s *Side) classifyDigest(ctx context.Context, change journal.DigestChange) (holding, error) {
	now, err := s.readDigests(ctx)
	switch {
	case err != nil:
		return "", err
	case now.Recorded == change.After:
		return holdsNew, nil
	case now.Recorded == change.Before:
		return holdsOld, nil
	}
	return holdsForeign, nil
}
