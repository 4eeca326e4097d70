package txn

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/tombstone"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
)

// This file keeps a write from forking a state that a migration has left behind.

// Header is what tells one version of a state from another. Ciphertext has it in the clear.
type Header struct {
	Lineage string
	Serial  uint64
}

// HeaderOf reads a header from anything that may be stored. What cannot be read is left zero.
func HeaderOf(data []byte) Header {
	var header Header
	if json.Unmarshal(data, &header) == nil {
		return header
	}
	serial, lineage := legibleHeader(data)
	header.Lineage = lineage
	if serial != nil {
		header.Serial = *serial
	}
	return header
}

// Abandoned returns the move that left behind what is stored at location, or nil.
func Abandoned(j *journal.Journal, location string, stored []byte) (*journal.Move, error) {
	if j == nil {
		return nil, nil
	}
	move, err := j.MoveFrom(location)
	if err != nil || move == nil {
		return nil, err
	}
	lineage := HeaderOf(stored).Lineage
	if lineage != "" && lineage != move.Lineage {
		return nil, nil // Another state has been started in its place.
	}
	return move, nil
}

// Foreseen is a store that holds what the earlier steps of a dry run would have written, and so is in use.
type Foreseen interface{ Foreseen() }

// checkInUse refuses a proposal for a state that lives on elsewhere.
func (s *Side) checkInUse() error {
	if s.migrating || !s.Changed() {
		return nil
	}
	if tombstone.Read(s.Stored) != nil {
		_, err := s.State()
		return err
	}
	_, foreseen := s.Target.Store.(Foreseen)
	if s.opts.ReuseSource || foreseen {
		return nil
	}
	move, err := Abandoned(s.opts.Journal, s.location(), s.Stored)
	if err != nil || move == nil {
		return err
	}
	stake := fmt.Sprintf("%s was migrated to %s on %s, so a write here would fork the state.\n"+
		"Switch the backend to the new place, and run `init -reconfigure`. To return for good, migrate the state back.",
		s.location(), move.To.Location, move.Time.Format(time.DateOnly))
	return &consent.RefusedError{Choice: consent.Choice{Stake: stake, Answers: []hint.Choice{hint.ReuseSource.On()}}}
}

// updateMoves records which states a committed transaction has taken into use again, or out of it.
func (t *Txn) updateMoves(r *journal.Record) error {
	j := t.opts.Journal
	for _, side := range t.Sides {
		if t.opts.ReuseSource && side.Changed() && !side.migrating {
			if err := j.ForgetMove(side.location()); err != nil {
				return err
			}
		}
	}
	copied, undone := t.copyBehind(r)
	if copied == nil {
		return nil
	}
	source := copied.States[0]
	destination := copied.States[1]
	if undone {
		return j.RevertMove(source.Location, destination.Location)
	}
	header := HeaderOf(t.side(source.Location).Stored)
	return j.RecordMove(journal.Move{
		From: source.Place(), To: destination.Place(), Lineage: header.Lineage, Serial: header.Serial, Time: r.Time, Transaction: r.ID,
	})
}

// copyBehind follows an undo back to the copy that it takes away or, as the undo of an undo, brings back.
func (t *Txn) copyBehind(undo *journal.Record) (copied *journal.Record, undone bool) {
	for r := undo; r.Reverts != ""; {
		undone = !undone
		var err error
		r, err = t.opts.Journal.Find(r.Reverts)
		if err != nil {
			return nil, false // It has been pruned.
		}
		if isCopy(r) {
			return r, undone
		}
	}
	return nil, false
}
