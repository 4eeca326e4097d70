package workbench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Target finds the state that the Options name.
func (b *Bench) Target(ctx context.Context) (locate.Target, error) {
	return b.Locate(ctx, b.Named(ctx))
}

// Named is what the Options say of which state is meant.
func (b *Bench) Named(ctx context.Context) locate.Options {
	return b.LocateOptions(ctx, locate.Options{State: b.State, Workspace: b.Workspace})
}

// LocateOptions adds what is the same for every state.
func (b *Bench) LocateOptions(ctx context.Context, opts locate.Options) locate.Options {
	opts.Dir, opts.Stdin = b.Dir, Interruptible(ctx, b.Stdin)
	opts.Context, opts.Terraform, opts.Protect = ctx, b.Terraform, b.AddSecret
	opts.CloseLater = b.closeLater
	opts.Vars = b.Vars
	opts.VarFiles = b.VarFiles
	return opts
}

// Locate finds any state, relative to -C, and shows its warnings.
func (b *Bench) Locate(ctx context.Context, opts locate.Options) (locate.Target, error) {
	target, err := locate.Resolve(b.LocateOptions(ctx, opts))
	for _, warning := range target.Warnings {
		b.Warnf("%s", warning)
	}
	return target, err
}

// WithOwner adds the root module at hand, if any, whose own state the target is.
func (b *Bench) WithOwner(ctx context.Context, target locate.Target) locate.Target {
	return locate.WithOwner(target, b.LocateOptions(ctx, locate.Options{}))
}

// Load finds and reads the state that the Options name.
func (b *Bench) Load(ctx context.Context) (locate.Target, *statefile.State, error) {
	target, err := b.Target(ctx)
	if err != nil {
		return target, nil, err
	}
	state, err := b.ReadState(ctx, target)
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
func (b *Bench) ReadState(ctx context.Context, target locate.Target) (*statefile.State, error) {
	data, err := ReadBytes(ctx, target)
	if err != nil {
		return nil, err
	}
	state, err := b.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", target.Store.Location(), err)
	}
	b.Protect(target, state)
	b.NoticeEncoding(target, state)
	return state, nil
}

// NoticeEncoding warns of a state that we read and Terraform would not.
func (b *Bench) NoticeEncoding(target locate.Target, state *statefile.State) {
	if encoding := state.Encoding(); encoding != "" {
		b.Warnf("%s is stored as %s; Terraform reads only plain UTF-8", target.Store.Location(), encoding)
	}
}

// SelectingFlags repeats the flags that chose target, for a command that the user is to paste.
func (b *Bench) SelectingFlags(target locate.Target) []string {
	state := b.State
	if state == "-" {
		state = "FILE" // standard input cannot be written
	} else if strings.Contains(state, "://") {
		state = target.Store.Location() // without any password
	}
	return b.selectingFlags(state)
}

// planningFlags are those that chose the state, and --var-file. They omit --var, whose values may be secrets.
func (b *Bench) planningFlags() []string {
	words := b.selectingFlags(b.Scrub(b.State))
	for _, file := range b.VarFiles {
		words = append(words, "--var-file", file)
	}
	return words
}

func (b *Bench) selectingFlags(state string) (words []string) {
	for _, flag := range [][2]string{{"-C", b.Dir}, {"--state", state}, {"--workspace", b.Workspace}} {
		if flag[1] != "" {
			words = append(words, flag[:]...)
		}
	}
	return words
}

// Parse is statefile.Parse, and faster for a version of the first state that it was given.
func (b *Bench) Parse(data []byte) (*statefile.State, error) {
	state, err := b.firstRead().Reparse(data)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.relative = cmp.Or(b.relative, state)
	return state, err
}

func (b *Bench) firstRead() *statefile.State {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.relative
}
