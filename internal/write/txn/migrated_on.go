package txn

import (
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/tombstone"
)

// MigratedOnError is a copy that a later migration has retired. Only a notice is left of it, which is nothing to migrate back.
type MigratedOnError struct {
	Location, MovedTo string
	// Later is the ID of the run that retired it, or "" if that is not known.
	Later string
}

func (e *MigratedOnError) Error() string {
	text := fmt.Sprintf("a later migration has retired the copy at %s, and moved the state to %s.\nUndo that migration first", e.Location, e.MovedTo)
	if e.Later == "" {
		return text + ", on the machine that made it"
	}
	return text + ": tfsurgeon undo " + e.Later
}

// checkNotMigratedOn is for a side that holds a migration's copy.
func (s *Side) checkNotMigratedOn() error {
	notice := tombstone.Read(s.Stored)
	if notice == nil {
		return nil
	}
	return &MigratedOnError{Location: s.location(), MovedTo: notice.MovedTo}
}
