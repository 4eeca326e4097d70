// Package backend defines how a state's bytes are stored and locked. It knows
// nothing of their format. Each package beside it implements one kind of storage.
package backend

import (
	"bytes"
	"context"
	"errors"
)

// SpoiledByte replaces the first byte of a state while it is rewritten in
// place, so that no tool can parse a half-written one.
const SpoiledByte = 0x18

var (
	// ErrNoState means that nothing is stored. It never stands for a failed read.
	ErrNoState = errors.New("no state is stored")
	// ErrChanged means that a write was refused, because the stored bytes are no
	// longer those that were read.
	ErrChanged = errors.New("the state changed after it was read")
	// ErrReadOnly means that the store can be neither locked nor written.
	ErrReadOnly = errors.New("this state is read-only")
)

// Store is the place where one state is kept.
type Store interface {
	// Location is a canonical name without credentials, by which the store can be reopened.
	Location() string
	// Read returns the stored bytes, or ErrNoState. It takes no lock and creates nothing.
	Read(ctx context.Context) ([]byte, error)
	// Lock tries once to take Terraform's own lock, and returns a *LockedError if it is held.
	Lock(ctx context.Context, info LockInfo) (Session, error)
}

// Session is a held lock. It keeps the slices that pass through it, so callers
// must not modify them.
type Session interface {
	// Read returns the stored bytes, or ErrNoState.
	Read(ctx context.Context) ([]byte, error)
	// Write replaces the bytes that were last read or written, or returns ErrChanged.
	// After any other error, only reading again tells what is stored.
	Write(ctx context.Context, data []byte) error
	// Unlock releases the lock, even if ctx is cancelled. Repeating it does nothing.
	Unlock(ctx context.Context) error
}

// Comparer is a Session that can check its content without holding a copy in memory.
type Comparer interface {
	Holds(ctx context.Context, data []byte) (bool, error)
}

// Holds reports whether exactly data is stored. Empty data matches no state.
// Without a Comparer it counts as a Read.
func Holds(ctx context.Context, session Session, data []byte) (bool, error) {
	if comparer, ok := session.(Comparer); ok {
		return comparer.Holds(ctx, data)
	}
	stored, err := session.Read(ctx)
	if err != nil && !errors.Is(err, ErrNoState) {
		return false, err
	}
	return bytes.Equal(stored, data), nil
}
