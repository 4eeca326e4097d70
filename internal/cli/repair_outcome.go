package cli

import (
	"errors"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/statefile"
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

// repairNotes says what the preview cannot show, and where an undo would not give back the same bytes.
func repairNotes(data []byte, stored *statefile.State) []string {
	switch {
	case len(data) == 0:
		return []string{"An undo has to raise the serial, so it would leave a state with no objects, not an empty file. " +
			"`tfsurgeon history ID` will list no backup, since there are no bytes to keep."}
	case stored == nil:
		return []string{"What is stored cannot be compared, so every object counts as added. The backup keeps its bytes."}
	case stored.Encoding() != "":
		return []string{"An undo has to raise the serial, so it would store plain UTF-8, not " + stored.Encoding() + ". " +
			"`tfsurgeon history ID` names the backup with the exact original bytes."}
	}
	return nil
}
