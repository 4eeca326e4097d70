package txn

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Options apply to a whole transaction.
type Options struct {
	Journal *journal.Journal
	// Command is the command line, with secrets masked. The journal keeps it, and
	// whoever meets the lock sees it.
	Command     string
	Version     string // of tfsurgeon, for the lock info
	LockTimeout time.Duration
	Waiting     func(*backend.LockedError) // if set, told when a wait for a lock begins
	DryRun      bool                       // take no lock, create nothing, refuse Commit
	// ReleasedDeadLock, unless nil, has a lock of tfsurgeon's own released if its holder is proven dead, and is told of it.
	ReleasedDeadLock func(warning string)
	// ReuseSource allows a write to a state that a migration left behind, and takes that state into use again.
	ReuseSource bool
	// Run, unless it is "", is the run across a set that the transaction belongs to.
	Run string
	// Tally, unless nil, is told of each write.
	Tally *journal.Tally
	// Locate is what the user named, which Settle prefers to the journal's way to the same state.
	Locate locate.Options
	// Relative, unless nil, is a state that was read earlier. Whatever it shares with a stored one is not parsed again.
	Relative *statefile.State
}

// Txn holds the locks of one or more states. It is not safe for concurrent use.
type Txn struct {
	// Sides are in the order of Begin's targets, which is also the order of writing unless Gives changes that.
	Sides []*Side
	// Settled lists the interrupted transactions that Begin closed. Show them to the user.
	Settled []Settlement

	opts  Options
	ended bool
}

// Begin locks and reads the targets, and settles what earlier transactions left
// unfinished on them. It returns an *UnfinishedError for one that needs repair.
// The caller must Close the result.
func Begin(ctx context.Context, opts Options, targets ...locate.Target) (*Txn, error) {
	for _, target := range targets {
		if target.Version != "" {
			return nil, locate.ReadOnlyVersion(target.Version)
		}
		if target.Stale != nil {
			return nil, target.Stale
		}
	}
	t, err := open(ctx, opts, targets)
	if err != nil {
		return nil, err
	}
	if !opts.DryRun {
		if err := t.settlePending(ctx); err != nil {
			return nil, errors.Join(err, t.Close())
		}
	}
	return t, nil
}

func open(ctx context.Context, opts Options, targets []locate.Target) (*Txn, error) {
	if len(targets) == 0 || (opts.Journal == nil && !opts.DryRun) {
		return nil, errors.New("a transaction needs a state and a journal")
	}
	t := &Txn{opts: opts}
	for _, target := range targets {
		if location := target.Store.Location(); t.side(location) != nil {
			return nil, fmt.Errorf("%s is named twice, but the states must differ", location)
		}
		t.Sides = append(t.Sides, &Side{Target: target, txn: t, opts: opts, interrupted: ctx.Done()})
	}
	for _, side := range t.lockOrder() {
		if err := t.lockAndRead(ctx, side); err != nil {
			return nil, errors.Join(err, t.Close())
		}
	}
	return t, nil
}

func (t *Txn) lockAndRead(ctx context.Context, side *Side) error {
	if taken, err := side.readThroughTerraform(ctx); taken {
		return err
	}
	if t.opts.DryRun {
		return side.read(ctx, side.Target.Store.Read)
	}
	if err := t.lock(ctx, side); err != nil {
		return err
	}
	return side.read(ctx, side.session.Read)
}

func (t *Txn) lock(ctx context.Context, side *Side) error {
	session, err := t.opts.acquirePastDeadLocks(ctx, side.Target)
	if err == nil {
		side.session = session
	}
	return err
}

func (opts Options) acquire(ctx context.Context, store backend.Store) (backend.Session, error) {
	info := backend.NewLockInfo(lockOperation)
	info.Info = opts.Command
	info.Version = opts.Version
	return backend.Acquire(ctx, store, info, opts.LockTimeout, opts.Waiting)
}

// lockOrder is one order for everyone, so that two transactions never wait for each other.
func (t *Txn) lockOrder() []*Side {
	return slices.SortedFunc(slices.Values(t.Sides), func(a, b *Side) int { return strings.Compare(a.location(), b.location()) })
}

func (t *Txn) side(location string) *Side {
	if i := slices.IndexFunc(t.Sides, func(s *Side) bool { return s.location() == location }); i >= 0 {
		return t.Sides[i]
	}
	return nil
}

// Journal returns the journal that the transaction is recorded in.
func (t *Txn) Journal() *journal.Journal { return t.opts.Journal }

// Changed reports whether Commit has anything to write.
func (t *Txn) Changed() bool { return slices.ContainsFunc(t.Sides, (*Side).Changed) }

const unlockTimeout = time.Minute

// Close releases the locks. Repeating it does nothing.
func (t *Txn) Close() error {
	t.ended = true
	return unlock(t.Sides)
}

func unlock(sides []*Side) error {
	ctx, cancel := context.WithTimeout(context.Background(), unlockTimeout)
	defer cancel()
	var errs []error
	for _, side := range sides {
		if side.session == nil {
			continue
		}
		if err := side.session.Unlock(ctx); err != nil {
			if stuck, ok := errors.AsType[*backend.StillLockedError](err); ok {
				stuck.Command = append(stuck.Command, side.Target.Flags()...)
			}
			errs = append(errs, fmt.Errorf("cannot unlock %s: %w", side.location(), err))
		}
		side.session = nil
	}
	return errors.Join(errs...)
}
