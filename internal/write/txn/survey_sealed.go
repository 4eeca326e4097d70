package txn

import (
	"bytes"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/sealed"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// isSealed reports a state whose ciphertext we store ourselves.
func (s *Side) isSealed() bool {
	_, ok := s.Target.Store.(sealed.Store)
	return ok
}

// classifySealed is classify for what does not match the journal's ciphertext: a state that was decrypted, or
// one that was torn while it was being encrypted for the first time.
func (t *Txn) classifySealed(r *journal.Record, state journal.State, stored []byte) (holding, error) {
	if len(stored) > 0 && stored[0] == backend.SpoiledByte {
		isTorn, err := t.isTornOverPlain(r, state, stored)
		if isTorn {
			return holdsTorn, err
		}
		return holdsForeign, err
	}
	if same, err := t.isCopyOf(r, state, state.After, stored); same || err != nil {
		return holdsNew, err
	}
	if same, err := t.isCopyOf(r, state, state.Before, stored); same || err != nil {
		return holdsOld, err
	}
	return holdsForeign, nil
}

// isCopyOf reports whether c, once decrypted, is the same version of the same state as plain.
func (t *Txn) isCopyOf(r *journal.Record, state journal.State, c *journal.Copy, plain []byte) (bool, error) {
	now, err := statefile.Parse(plain)
	if err != nil || c == nil {
		return false, nil //nolint:nilerr // What does not parse was compared as bytes.
	}
	data, err := t.load(r, state, c)
	if err != nil {
		return false, err
	}
	kept, err := statefile.Parse(data)
	return err == nil && HeaderOf(data) == HeaderOf(plain) && sealed.SameContent(kept, now), nil
}

// isTornOverPlain recognises a write over a state in the clear, whose own bytes the journal does not keep.
// Either the start of our ciphertext is there, which nobody else could have written, or only the first byte is spoiled.
func (t *Txn) isTornOverPlain(r *journal.Record, state journal.State, stored []byte) (bool, error) {
	after, err := t.Journal().Load(r, state.After)
	if err != nil {
		return false, err
	}
	const field = `"encrypted_data":"`
	const randomLength = 16 // of a nonce in base64
	start := bytes.Index(after, []byte(field))
	end := start + len(field) + randomLength
	if start > 0 && end <= len(after) && bytes.HasPrefix(stored[1:], after[1:end]) {
		return true, nil
	}
	return t.isCopyOf(r, state, state.Before, append([]byte("{"), stored[1:]...))
}
