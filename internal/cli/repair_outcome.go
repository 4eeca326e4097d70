package cli

import (
	"errors"
	"strings"
)

// truthful corrects a message that denies any write, once a step ahead of the transaction has made one.
func (r *repair) truthful(message string) string {
	if len(r.done) == 0 {
		return message
	}
	done := strings.Join(r.done, " and ")
	return strings.NewReplacer(
		"Nothing was written", strings.ToUpper(done[:1])+done[1:]+"; nothing else was written",
		"nothing was written", "nothing else was written ("+done+")",
	).Replace(message)
}

// owningUp is truthful for an error.
func (r *repair) owningUp(err error) error {
	if err == nil || len(r.done) == 0 || errors.Is(err, errFindings) {
		return err
	}
	return rewordedError{err, r.truthful(err.Error())}
}

type rewordedError struct {
	cause   error
	message string
}

func (e rewordedError) Error() string { return e.message }

func (e rewordedError) Unwrap() error { return e.cause }
