package backend

import "context"

// Rewriter is a Session that does not store the bytes that it is given, because Terraform
// re-serialises them and raises the serial. It takes the lock only within Write, which may
// therefore return a *LockedError, with nothing written.
type Rewriter interface {
	// Expect returns data under the serial that writing it will store, or says why it cannot be written.
	Expect(data []byte) ([]byte, error)
	// Same reports whether two states have the same lineage, objects and outputs.
	Same(a, b []byte) bool
}

// Sealer is a Session whose state may be encrypted, and must then never be kept in the clear.
type Sealer interface {
	// Seal returns the form in which a state may be kept on disk.
	Seal(ctx context.Context, data []byte) ([]byte, error)
}
