// Package errkind marks the errors that are not plain failures. The command line turns each kind into an exit code.
package errkind

import "errors"

// Kind says what an error asks of the user.
type Kind int

// The kinds.
const (
	// Failure is any error without a mark.
	Failure Kind = iota
	// Undone means that nothing broke, but something is left for a person to settle.
	Undone
	// Transient means that the state was locked or changed meanwhile, so it is worth trying again.
	Transient
)

type marked struct {
	error
	kind Kind
}

func (e marked) Unwrap() error { return e.error }

// Mark gives err this kind.
func (k Kind) Mark(err error) error { return marked{err, k} }

// Of returns the outermost mark on err.
func Of(err error) Kind {
	found, _ := errors.AsType[marked](err)
	return found.kind
}
