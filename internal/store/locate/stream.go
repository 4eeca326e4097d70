package locate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// stream is a state that can be read only once, so its bytes are kept.
type stream struct {
	location, name string
	read           func() ([]byte, error)
}

func stdinStore(stdin io.Reader) backend.Store {
	return stream{"-", "standard input", sync.OnceValues(func() ([]byte, error) {
		if stdin == nil {
			return nil, errors.New("standard input is not available here; name a file instead")
		}
		data, err := textenc.MaxState.ReadSized(stdin, textenc.SizeOf(stdin))
		if errors.Is(err, textenc.ErrTooLarge) {
			return nil, fmt.Errorf("standard input is %w", err)
		}
		return data, err
	})}
}

// pipeStore reads what a shell's <(command) names.
func pipeStore(path string) backend.Store {
	return stream{path, path, sync.OnceValues(func() ([]byte, error) { return textenc.MaxState.ReadFile(path) })}
}

func (s stream) Location() string { return s.location }

func (s stream) Read(ctx context.Context) ([]byte, error) {
	done := make(chan struct{})
	go func() { // a read from a terminal or a pipe cannot be cancelled
		_, _ = s.read()
		close(done)
	}()
	select {
	case <-done:
		return s.read()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s stream) Lock(context.Context, backend.LockInfo) (backend.Session, error) {
	return nil, hint.With(fmt.Errorf("%w, as it comes from %s", backend.ErrReadOnly, s.name), "Save it to a file, and name that with %s.", hint.State)
}
