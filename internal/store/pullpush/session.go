package pullpush

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/sealed"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// session stands in for a held lock. What keeps it from losing another's write is that Terraform,
// under its own lock, refuses a serial that is not above the stored one: so exactly serial + 1 is pushed.
type session struct {
	*store
	last *statefile.State // as last pulled; nil for no state
	// mayStore is true once it is known that a push would not undo the encryption.
	mayStore bool
	// stuck is the failure of a push to release its lock.
	stuck error
}

func (s *session) Read(ctx context.Context) ([]byte, error) {
	state, err := s.pullIfAny(ctx)
	if err != nil {
		return nil, err
	}
	s.last = state
	if state == nil {
		return nil, backend.ErrNoState
	}
	return state.Bytes(), nil
}

// Holds implements backend.Comparer, by objects.
func (s *session) Holds(ctx context.Context, data []byte) (bool, error) {
	state, err := s.pullIfAny(ctx)
	if err != nil || state == nil || len(data) == 0 {
		return err == nil && state == nil && len(data) == 0, err
	}
	return s.Same(state.Bytes(), data), nil
}

// Unlock reports, once, a lock that Terraform could not release.
func (s *session) Unlock(context.Context) error {
	err := s.stuck
	s.stuck = nil
	return err
}

// pushStep is what a push adds to the serial that it is given.
const pushStep = 1

// Expect implements backend.Rewriter.
func (s *session) Expect(data []byte) ([]byte, error) {
	state, serial, err := s.admit(data)
	if err != nil {
		return nil, err
	}
	return sealed.WithSerial(state, serial+pushStep)
}

// admit returns the serial to push data with.
func (s *session) admit(data []byte) (state *statefile.State, serial uint64, err error) {
	state, err = statefile.Parse(data)
	if err != nil {
		return nil, 0, fmt.Errorf("`state push` takes only a state that parses: %w", err)
	}
	switch last := s.last; {
	case state.Lineage() == "":
		err = errors.New("it has no lineage, so `state push` would skip its checks")
	case state.Version() != 4 && (last == nil || last.Version() != state.Version()):
		err = fmt.Errorf("`state push` would convert its format version %d; run `tfsurgeon upgrade` on the file first", state.Version())
	case last == nil || (isEmpty(last) && last.Lineage() != state.Lineage()):
		serial = max(state.Serial(), pushStep+1) - pushStep
	case last.Lineage() != state.Lineage():
		err = errors.New("replacing a state of another lineage takes `state push -force`, which could overwrite someone's apply")
	case state.Serial() > last.Serial()+1+pushStep:
		err = fmt.Errorf("through `state push` the serial cannot go from %d to %d: a leap could overwrite someone's apply", last.Serial(), state.Serial())
	default:
		serial = last.Serial() + 1
	}
	return state, serial, err
}

func (s *session) Write(ctx context.Context, data []byte) error {
	state, serial, err := s.admit(data)
	if err != nil {
		return err
	}
	pushed, err := sealed.WithSerial(state, serial)
	if err != nil {
		return err
	}
	if !s.mayStore {
		if _, err := s.Seal(ctx, pushed); err != nil {
			return err
		}
	}
	// Terraform accepts any push over a state that a destroy has emptied, so its own check is not enough.
	if now, err := s.pullIfAny(ctx); err != nil {
		return err
	} else if !identical(now, s.last) {
		return backend.Changed(s.location)
	}
	if err := s.push(ctx, pushed, false); err != nil {
		return err
	}
	stored, err := s.pushedState(ctx)
	if err == nil && s.last == nil && stored != nil && stored.Lineage() != state.Lineage() && stored.Serial() <= 1 && sealed.SameContent(stored, state) {
		// A first push gets a new lineage. This state is the one that we have just created.
		err = s.push(ctx, pushed, true)
		if err == nil {
			stored, err = s.pushedState(ctx)
		}
	}
	if err != nil { // Not wrapped: a lock met now must not read as "nothing was written".
		return fmt.Errorf("the push to %s succeeded, but what followed did not: %s", s.location, err.Error())
	}
	if stored != nil && sealed.SameContent(stored, state) {
		s.last = stored
	}
	return nil
}

// push keeps a failure to unlock for Unlock, since the state is stored all the same.
func (s *session) push(ctx context.Context, state []byte, force bool) error {
	err := s.explain(s.remote.Push(ctx, state, force))
	failure, ok := errors.AsType[*tfrun.RemoteError](err)
	if ok && failure.Done {
		s.stuck = err
		return nil
	}
	return err
}

func (s *session) pushedState(ctx context.Context) (*statefile.State, error) {
	s.listed.Store(true)
	return s.pullIfAny(ctx)
}
