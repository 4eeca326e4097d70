package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/backend/locate"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// target finds the state that the global flags name.
func (f *factory) target(ctx context.Context) (locate.Target, error) {
	return f.locate(ctx, f.named(ctx))
}

// named is what the global flags say of which state is meant.
func (f *factory) named(ctx context.Context) locate.Options {
	return f.locateOptions(ctx, locate.Options{State: f.flags.state, Workspace: f.flags.workspace})
}

// locateOptions adds what is the same for every state.
func (f *factory) locateOptions(ctx context.Context, opts locate.Options) locate.Options {
	opts.Dir, opts.Stdin = f.flags.dir, f.stdin(ctx)
	opts.Context, opts.Terraform, opts.Protect = ctx, f.flags.terraform, f.protectCredential
	return opts
}

// locate finds any state, relative to -C, and shows its warnings.
func (f *factory) locate(ctx context.Context, opts locate.Options) (locate.Target, error) {
	target, err := locate.Resolve(f.locateOptions(ctx, opts))
	for _, warning := range target.Warnings {
		f.warn("%s", warning)
	}
	return target, err
}

func (f *factory) protectCredential(credential string) { f.scrubber.Add(credential) }

// load finds and reads the state that the global flags name.
func (f *factory) load(ctx context.Context) (locate.Target, *statefile.State, error) {
	target, err := f.target(ctx)
	if err != nil {
		return target, nil, err
	}
	state, err := f.readState(ctx, target)
	return target, state, err
}

// readBytes reads what is stored, without a lock.
func readBytes(ctx context.Context, target locate.Target) ([]byte, error) {
	data, err := target.Store.Read(ctx)
	if errors.Is(err, backend.ErrNoState) {
		return nil, errNoStateAt(target)
	}
	return data, err
}

func errNoStateAt(target locate.Target) error {
	return fmt.Errorf("%w at %s\nRun tfsurgeon in a root module that has been applied, or name a state with -C DIR or --state LOCATION",
		backend.ErrNoState, target.Store.Location())
}

// readState reads and parses a state, without a lock.
func (f *factory) readState(ctx context.Context, target locate.Target) (*statefile.State, error) {
	data, err := readBytes(ctx, target)
	if err != nil {
		return nil, err
	}
	state, err := f.firstRead.Reparse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", target.Store.Location(), err)
	}
	f.firstRead = cmp.Or(f.firstRead, state)
	f.protect(target, state)
	f.noticeEncoding(target, state)
	return state, nil
}

// noticeEncoding warns of a state that we read and Terraform would not.
func (f *factory) noticeEncoding(target locate.Target, state *statefile.State) {
	if encoding := state.Encoding(); encoding != "" {
		f.warn("%s is stored as %s; Terraform reads only plain UTF-8", target.Store.Location(), encoding)
	}
}

// noticeUnfinished names every transaction that was interrupted, whichever state it was on.
func (f *factory) noticeUnfinished() {
	j, err := f.journal()
	if err != nil {
		return // with no home there is no journal
	}
	pending, err := j.Pending()
	if err != nil {
		f.warn("the journal could not be checked for unfinished transactions: %v", err)
	}
	for _, record := range pending {
		if record.Running {
			continue
		}
		text := fmt.Sprintf("transaction %s of %s is unfinished: %s", record.ID, record.Time.UTC().Format(time.RFC3339), record.Command)
		for _, state := range record.States {
			text += "\n  state: " + state.Location
			if state.Before != nil {
				text += "\n  backup: " + j.Path(record, state.Before)
			}
		}
		f.warn("%s\n  Run 'tfsurgeon repair' on that state to settle it.", text)
	}
}
