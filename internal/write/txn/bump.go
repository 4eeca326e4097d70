package txn

import (
	"errors"
	"fmt"
	"math"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// SerialAbove returns serial + 1, unless that would overflow.
func SerialAbove(serial uint64) (uint64, error) {
	if serial == math.MaxUint64 {
		return 0, errors.New("the serial is the highest that a state can hold, and cannot be raised")
	}
	return serial + 1, nil
}

// ProposeSerial proposes the stored state with another serial, which must not be lower.
func (s *Side) ProposeSerial(serial uint64) error {
	state, err := s.State()
	switch {
	case err != nil:
		return err
	case serial < state.Serial():
		return fmt.Errorf("the serial is %d, and cannot be lowered to %d: older copies would pass for newer", state.Serial(), serial)
	case isHighest(state, serial) && serial-state.Serial() > 1:
		return fmt.Errorf("%d is the highest serial there is: no write, and no undo, could follow it", serial)
	case serial == state.Serial():
		return s.Propose(Proposal{})
	}
	var p Proposal
	if serial-1 != state.Serial() {
		p.Exception = "serial raised on request"
	}
	p.State, err = withHeader(state, serial, state.Lineage())
	if err != nil {
		return err
	}
	return s.Propose(p)
}

func isHighest(state *statefile.State, serial uint64) bool {
	if state.CheckSerial(serial) != nil {
		return false
	}
	return serial == math.MaxUint64 || state.CheckSerial(serial+1) != nil
}

// withHeader returns a state as plain UTF-8, with a serial and a lineage and no other change.
func withHeader(state *statefile.State, serial uint64, lineage string) ([]byte, error) {
	editor, err := state.Edit()
	if err != nil {
		return nil, err
	}
	if serial != state.Serial() {
		editor.SetSerial(serial)
	}
	if lineage != state.Lineage() {
		editor.SetLineage(lineage)
	}
	if !editor.Changed() {
		return state.Text(), nil
	}
	return editor.Bytes()
}
