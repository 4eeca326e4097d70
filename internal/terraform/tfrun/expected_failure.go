package tfrun

import "crypto/sha256"

// expectedFailure is a failed plan that gave its caller all that it wanted.
type expectedFailure struct {
	state   []byte
	failure *Error
}

// RememberFailure makes Salvage give the same answer to in again, as it would after a success. It is for
// a plan that was meant to fail in part, such as one that also imports an object that does not exist.
func (r *Runner) RememberFailure(in Input, state []byte, failure *Error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failed == nil {
		r.failed = map[[sha256.Size]byte]expectedFailure{}
	}
	r.failed[in.hash()] = expectedFailure{state, failure}
}
