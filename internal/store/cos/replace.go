package cos

import (
	"bytes"
	"context"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// lostAnswerError is a write of which nothing tells whether it was stored.
type lostAnswerError struct{ cause error }

func (e *lostAnswerError) Error() string {
	return fmt.Sprintf("it may have been stored, but the answer was lost: %v", e.cause)
}

func (e *lostAnswerError) Unwrap() error { return e.cause }

// replace stores data in an object that was just read as old. When an answer is lost, it looks before it tries
// again, since a second upload would overwrite whoever has written in between.
func (b *bucket) replace(ctx context.Context, name string, old object, data []byte) error {
	var outcome error // what looking has shown, after which nothing is tried again
	_, err := rest.Retry(ctx, func() error {
		err := b.upload(ctx, upload{name: name, data: data, isNew: !old.exists})
		if !mayHaveActed(err) {
			return err
		}
		detached, cancel := backend.Detach(ctx)
		defer cancel()
		stored, readErr := b.download(detached, name, liveVersion)
		switch {
		case readErr != nil:
			outcome = &lostAnswerError{readErr}
		case bytes.Equal(stored.data, data) && stored.recordedMD5 == md5Of(data):
			outcome = nil
		case bytes.Equal(stored.data, old.data):
			return err
		default:
			outcome = backend.OutcomeUnknown(objectURL(b.name, name))
		}
		return nil
	})
	if err != nil {
		return err
	}
	return outcome
}
