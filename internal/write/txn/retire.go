package txn

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/tombstone"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/write/revert"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const (
	retireException    = "retirement of a migrated state"
	reinstateException = "undo of a retirement"
)

// ProposeRetirement proposes a tombstone that points to movedTo, in place of the stored state.
func (s *Side) ProposeRetirement(movedTo string) error {
	header := HeaderOf(s.Stored)
	serial, err := SerialAbove(header.Serial)
	if err != nil {
		return err
	}
	stone := tombstone.Tombstone{MovedTo: movedTo, By: backend.Who(), Time: time.Now().UTC().Truncate(time.Second)}
	data, err := stone.Bytes(serial, header.Lineage)
	if err != nil {
		return err
	}
	return s.Propose(Proposal{damaged: data, Exception: retireException, Migrating: true})
}

// IsRetirement reports a transaction that retired a state.
func IsRetirement(r *journal.Record) bool { return r.States[0].Exception == retireException }

// reinstated takes back a retirement. It stores the very bytes, so that the source equals its copy again.
func (s *Side) reinstated(before, stone []byte) (Proposal, error) {
	if !bytes.Equal(s.Stored, stone) {
		return Proposal{}, fmt.Errorf("%w: %s no longer holds what that transaction stored", revert.ErrMovedOn, s.location())
	}
	p := Proposal{Exception: reinstateException, Migrating: true}
	state, err := statefile.Parse(before)
	if err != nil {
		p.damaged = before // Only ciphertext is retired unread.
		return p, nil      //nolint:nilerr
	}
	p.State = before
	admitter, picky := s.Target.Store.(backend.WriteChecker)
	if picky && admitter.Admit(stone, before) != nil {
		p.State = revert.WithSerial(state, HeaderOf(stone).Serial+1)
	}
	return p, nil
}

// checkUndoOfReinstatement leaves retiring to migrate, which first makes sure that the copy is there.
func checkUndoOfReinstatement(r *journal.Record) error {
	if r.States[0].Exception == reinstateException {
		return errors.New("to retire the state again, repeat the migration: `tfsurgeon migrate SOURCE DESTINATION --retire-source`")
	}
	return nil
}
