package statefile

import (
	"errors"
	"fmt"
	"math"
)

// CheckSerial refuses a serial that Terraform could not read from a state of this format version.
func (s *State) CheckSerial(serial uint64) error {
	if s.legacy() && serial > math.MaxInt64 {
		return fmt.Errorf("the highest serial that a version %d state can hold is %d", s.version, int64(math.MaxInt64))
	}
	return nil
}

// NextSerial returns the serial for the next write, or an error if there can be none.
func (s *State) NextSerial() (uint64, error) {
	if s.serial == math.MaxUint64 {
		return 0, errors.New("the serial is the highest that a state can hold, and cannot be raised")
	}
	return s.serial + 1, s.CheckSerial(s.serial + 1)
}
