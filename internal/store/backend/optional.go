package backend

import (
	"context"
	"errors"
)

// Liveness is what can be proven about a lock's holder.
type Liveness string

// The answers.
const (
	Alive   Liveness = "alive" // the lock would have gone with its holder
	Dead    Liveness = "dead"
	Unknown Liveness = "unknown"
)

// HeldLock is a lock as found, without taking it.
type HeldLock struct {
	// ID is what Release takes: Terraform's own for this backend. A lock with no readable one gets a stable name of ours.
	ID       string
	Kind     string    // such as "lock file" or "DynamoDB row"
	Holder   *LockInfo // nil if the info is missing or unreadable
	Liveness Liveness
	Evidence string // why, in a few words
	// Leftover marks the remains of a lock, which keep nobody out.
	Leftover bool
}

// ErrNoSuchLock means that no lock with the given ID is held.
var ErrNoSuchLock = errors.New("no lock with that ID is held")

// LockKeeper is a Store whose locks can be seen, and released by someone other than their holder.
type LockKeeper interface {
	Locks(ctx context.Context) ([]HeldLock, error)
	// Release removes only what has this ID, or returns ErrNoSuchLock.
	Release(ctx context.Context, id string) error
}

// Decrypter is a Store that has the keys to earlier copies of its state.
type Decrypter interface {
	// Decrypt returns a copy that is not encrypted as it is.
	Decrypt(ctx context.Context, data []byte) ([]byte, error)
}

// WriteChecker is a Store that cannot keep every state, and can tell before it is asked to write.
type WriteChecker interface {
	Admit(stored, next []byte) error
}

// ReaderChecker is a Store whose settings only some tools accept.
type ReaderChecker interface {
	AdmitReader(tool Tool) error
}

// Registrar is a Store whose server makes a lasting entry for any name that is locked.
type Registrar interface {
	// Unregistered reports that there is no entry yet, and so neither a state nor a lock.
	Unregistered(ctx context.Context) bool
}

// KMSEncrypted is a Store that can tell which KMS key its state is stored under.
type KMSEncrypted interface {
	// KMSKey is "" if there is no state, or it has no such key.
	KMSKey(ctx context.Context) (string, error)
}

// Digests are the checksum that a store has recorded for its state, and the state's own. Either is "" if there is none.
type Digests struct{ Recorded, Actual string }

// DigestKeeper is a Store that records a checksum beside its state, and refuses to read one that does not match.
type DigestKeeper interface {
	Digests(ctx context.Context) (Digests, error)
}

// RefusedContent is a read's refusal of bytes that their checksum does not vouch for.
type RefusedContent interface {
	error
	Object() []byte
}

// DigestSetter is the Session of a DigestKeeper.
type DigestSetter interface {
	// SetDigest records a checksum, or none for "". It returns ErrChanged unless the digests are as expected.
	SetDigest(ctx context.Context, expected Digests, digest string) error
}

// Caveated is a Store that keeps less than the usual promises, such as one with no lock.
type Caveated interface {
	// Caveats are shown with every write.
	Caveats() []string
}

// CaveatsOf returns the promises that a store does not keep.
func CaveatsOf(store Store) []string {
	if caveated, ok := store.(Caveated); ok {
		return caveated.Caveats()
	}
	return nil
}
