package txn_test

import (
	"errors"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

func (s site) proposeUnlocked() *txn.Txn {
	opts := s.options()
	opts.DryRun = true
	tx, err := txn.Begin(s.Context(), opts, s.targets("a")...)
	s.must(err)
	s.must(tx.Sides[0].Propose(txn.Proposal{State: []byte(newState)}))
	tx.Sides[0].Verdict = verify.Skipped()
	return tx
}

func TestLateLockWaitsForItsTurn(t *testing.T) {
	s := newSite(t)
	tx := s.proposeUnlocked()
	holder := s.begin("a")
	if err := tx.Lock(t.Context()); !errors.As(err, new(*backend.LockedError)) {
		t.Fatalf("got %v, want a held lock", err)
	}
	_, err := tx.Commit(t.Context(), txn.CommitOptions{})
	s.wantError(err, "cannot commit a dry run")
	s.must(holder.Close())
	s.must(tx.Lock(t.Context()))
	_, err = s.commit(t.Context(), tx)
	s.must(err)
	s.want(newState, oldFiles)
	s.wantStatuses(journal.Committed)
}

func TestLateLockRefusesAChangedState(t *testing.T) {
	s := newSite(t)
	tx := s.proposeUnlocked()
	s.put("a", oldState+"\n")
	if err := tx.Lock(t.Context()); !errors.Is(err, backend.ErrChanged) {
		t.Fatalf("got %v, want a change", err)
	}
	s.must(s.begin("a").Close()) // The lock is free again.
	s.want(oldState+"\n", oldFiles)
}
