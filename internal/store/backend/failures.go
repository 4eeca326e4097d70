package backend

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/tfsurgeon/tfsurgeon/internal/base/shell"
)

// Causes that a store wraps its failures in, so that none is mistaken for another, or for an empty state.
var (
	ErrDenied      = errors.New("access was denied")
	ErrNoContainer = errors.New("the place that should hold the state does not exist") // a bucket, table or database
	ErrTimeout     = errors.New("the server did not answer in time")
	ErrUnreachable = errors.New("the server cannot be reached")
	// ErrLockingUnstated refuses to overwrite through a bare URL, which cannot tell how the team locks.
	ErrLockingUnstated = errors.New("the URL does not say how this state is locked")
)

// CauseOf returns the cause that an HTTP status stands for, or nil.
func CauseOf(status int) error {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return ErrDenied
	case http.StatusRequestTimeout, http.StatusGatewayTimeout:
		return ErrTimeout
	case http.StatusBadGateway, http.StatusServiceUnavailable:
		return ErrUnreachable
	}
	return nil
}

// Unreachable reports whether err is ErrUnreachable.
func Unreachable(err error) bool { return errors.Is(err, ErrUnreachable) }

// Changed is ErrChanged for one state.
func Changed(location string) error { return fmt.Errorf("%s: %w", location, ErrChanged) }

// OutcomeUnknown describes a write that may have been stored, although someone else has been there since.
// It is neither ErrChanged nor a *LockedError, which both promise that nothing was written.
func OutcomeUnknown(location string) error {
	return fmt.Errorf("the answer to a write of %s was lost, and someone else has written or locked it since. Look at the state before trying again", location)
}

// LockLost refuses a write whose lock was released, forced open or dropped by the server.
func LockLost(location string) error {
	return fmt.Errorf("the lock on %s is no longer held", location)
}

// StillLocked adds the cure to a failure to release our own lock.
func StillLocked(err error, id string) error {
	return &StillLockedError{Err: err, ID: id, Command: []string{"tfsurgeon", "unlock", id}}
}

// StillLockedError is a failure to release our own lock. Whoever knows how the state was named completes the Command.
type StillLockedError struct {
	Err     error
	ID      string
	Command []string
}

func (e *StillLockedError) Error() string {
	return fmt.Sprintf("%v. The lock may still be held; `%s` releases it", e.Err, shell.Command(e.Command...))
}

func (e *StillLockedError) Unwrap() error { return e.Err }
