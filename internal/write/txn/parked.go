package txn

import (
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/shelf"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
)

// Parked is an unlocked transaction's proposals and verdicts, which wait for consent with no lock, scratch copy or state in memory.
type Parked struct {
	shelf *shelf.Shelf
	sides []parkedSide
}

type parkedSide struct {
	location                   string
	stored, candidate, damaged shelf.Slot
	files                      []FileChange
	exception                  string
	migrating                  bool
	digest                     *journal.DigestChange
	verdict                    *verify.Verdict
	editedFile                 func() string
}

// Park puts the proposals on a shelf, for a later transaction on the same states to Unpark.
// None may give objects to another side.
func (t *Txn) Park(on *shelf.Shelf) (_ *Parked, err error) {
	parked := &Parked{shelf: on}
	for _, s := range t.Sides {
		p := parkedSide{location: s.location(), files: s.Files, exception: s.exception, migrating: s.migrating, digest: s.digest, verdict: s.Verdict}
		if s.planner != nil {
			p.editedFile = s.planner.WatchFiles()
		}
		if p.stored, err = on.Put(s.storedOrNil()); err != nil {
			return nil, err
		}
		if s.Candidate != nil {
			p.candidate, err = on.Put(s.Candidate.Bytes())
		} else {
			p.damaged, err = on.Put(s.damaged)
		}
		if err != nil {
			return nil, err
		}
		p.verdict.EmptyPlans()
		parked.sides = append(parked.sides, p)
	}
	return parked, nil
}

// Unpark makes the transaction ready to Commit the very bytes that were parked.
// It fails with backend.ErrChanged if a state, or the configuration that it was planned with, is not as it was then.
func (t *Txn) Unpark(parked *Parked) error {
	if !slices.EqualFunc(t.Sides, parked.sides, func(s *Side, p parkedSide) bool { return s.location() == p.location }) {
		return backend.Changed(parked.sides[0].location)
	}
	for i, side := range t.Sides {
		if err := side.unpark(parked.shelf, parked.sides[i]); err != nil {
			return err
		}
	}
	return nil
}

func (s *Side) unpark(from *shelf.Shelf, p parkedSide) error {
	stored, err := from.Get(p.stored)
	if err != nil {
		return err
	}
	if !s.same(stored, s.storedOrNil()) {
		return backend.Changed(s.location())
	}
	if p.editedFile != nil {
		if path := p.editedFile(); path != "" {
			return outdatedVerdictError(path)
		}
	}
	proposal := Proposal{Exception: p.exception, Migrating: p.migrating}
	if proposal.State, err = from.Get(p.candidate); err != nil {
		return err
	}
	if proposal.damaged, err = from.Get(p.damaged); err != nil {
		return err
	}
	if err := s.Propose(proposal); err != nil {
		return err
	}
	s.Files = p.files
	s.digest = p.digest
	s.Verdict = p.verdict
	return nil
}

func outdatedVerdictError(path string) error {
	return fmt.Errorf("the verification no longer holds: %w", fileChangedError(path))
}
