package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/base/interrupt"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Target finds the state that the Options name.
func (s *Session) Target(ctx context.Context) (locate.Target, error) {
	return s.Locate(ctx, s.Named(ctx))
}

// Named is what the Options say of which state is meant.
func (s *Session) Named(ctx context.Context) locate.Options {
	return s.LocateOptions(ctx, locate.Options{State: s.State, Workspace: s.Workspace})
}

// LocateOptions adds what is the same for every state.
func (s *Session) LocateOptions(ctx context.Context, opts locate.Options) locate.Options {
	opts.Dir = s.Dir
	opts.Stdin = interrupt.Reader(ctx, s.Stdin)
	opts.Context = ctx
	opts.Terraform = s.Terraform
	opts.Protect = s.AddSecret
	opts.CloseLater = s.closeLater
	opts.Vars = s.Vars
	opts.VarFiles = s.VarFiles
	return opts
}

// Locate finds any state, relative to -C, and shows its warnings.
func (s *Session) Locate(ctx context.Context, opts locate.Options) (locate.Target, error) {
	target, err := locate.Resolve(s.LocateOptions(ctx, opts))
	for _, warning := range target.Warnings {
		s.Warnf("%s", warning)
	}
	return target, err
}

// WithOwner adds the root module at hand, if any, whose own state the target is.
func (s *Session) WithOwner(ctx context.Context, target locate.Target) locate.Target {
	return locate.WithOwner(target, s.LocateOptions(ctx, locate.Options{}))
}

// Load finds and reads the state that the Options name.
func (s *Session) Load(ctx context.Context) (locate.Target, *statefile.State, error) {
	target, err := s.Target(ctx)
	if err != nil {
		return target, nil, err
	}
	state, err := s.ReadState(ctx, target)
	return target, state, err
}

// ReadBytes reads what is stored, without a lock.
func ReadBytes(ctx context.Context, target locate.Target) ([]byte, error) {
	data, err := target.Store.Read(ctx)
	if errors.Is(err, backend.ErrNoState) {
		return nil, NoStateAt(target)
	}
	return data, err
}

// NoStateAt is the error for a state that was to be read and is not there.
func NoStateAt(target locate.Target) error {
	return fmt.Errorf("%w at %s\nRun tfsurgeon in a root module that has been applied, or name a state with -C DIR or --state LOCATION",
		backend.ErrNoState, target.Store.Location())
}

// ReadState reads and parses a state, without a lock.
func (s *Session) ReadState(ctx context.Context, target locate.Target) (*statefile.State, error) {
	data, err := ReadBytes(ctx, target)
	if err != nil {
		return nil, err
	}
	state, err := s.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", target.Store.Location(), err)
	}
	s.Protect(target, state)
	s.NoticeEncoding(target, state)
	return state, nil
}

// NoticeEncoding warns of a state that we read and Terraform would not.
func (s *Session) NoticeEncoding(target locate.Target, state *statefile.State) {
	if encoding := state.Encoding(); encoding != "" {
		s.Warnf("%s is stored as %s; Terraform reads only plain UTF-8", target.Store.Location(), encoding)
	}
}

// Parse is statefile.Parse, and faster for a version of the first state that it was given.
func (s *Session) Parse(data []byte) (*statefile.State, error) {
	state, err := s.FirstRead().Reparse(data)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.relative = cmp.Or(s.relative, state)
	return state, err
}

// FirstRead is the first state that was parsed, or nil. Other versions of it parse faster beside it.
func (s *Session) FirstRead() *statefile.State {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.relative
}
