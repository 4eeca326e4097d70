package scriptrun

import "strings"

// Reworded replaces pairs of old and new text in an error that names another command's flags. It returns nil for nil.
func Reworded(err error, pairs ...string) error {
	if err == nil {
		return nil
	}
	return reworded{strings.NewReplacer(pairs...).Replace(err.Error()), err}
}

type reworded struct {
	text  string
	cause error
}

func (e reworded) Error() string { return e.text }
func (e reworded) Unwrap() error { return e.cause }
