package backend

import (
	"crypto/sha256"
	"fmt"
)

// Interrupted is what a store holds in place of a state, while it writes data in several steps.
// No tool can parse it, and it tells the journal which write it belongs to.
func Interrupted(data []byte) []byte {
	return fmt.Appendf(nil, "%cThis state is half written. Run `tfsurgeon repair` where the write was made. Its SHA-256 was to be %x.\n", SpoiledByte, sha256.Sum256(data))
}
