package txn

import (
	"context"
	"errors"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const copyException = "a copy of another state"

// Copy is a transaction that stores one state's bytes in place of another's.
type Copy struct {
	*Txn
	Source, Destination *Side
}

// OpenCopy locks and reads both states, and settles nothing. The caller must Close the result.
func OpenCopy(ctx context.Context, opts Options, source, destination locate.Target) (*Copy, error) {
	t, err := open(ctx, opts, []locate.Target{source, destination})
	if err != nil {
		return nil, err
	}
	return &Copy{t, t.Sides[0], t.Sides[1]}, nil
}

// Resume settles what earlier transactions left unfinished, and completes or takes
// back an earlier try at this same copy. It reports whether that wrote the destination.
func (c *Copy) Resume(ctx context.Context) (wrote bool, err error) {
	err = c.settlePending(ctx)
	unfinished, ok := errors.AsType[*UnfinishedError](err)
	if !ok || !c.isEarlierTry(unfinished.Record) {
		return false, err
	}
	settlement, err := c.settle(ctx, unfinished.Record, true)
	if err != nil {
		return false, err
	}
	c.Settled = append(c.Settled, settlement)
	if _, err := c.ReadBack(ctx); err != nil {
		return true, err
	}
	return true, c.settlePending(ctx)
}

func (c *Copy) isEarlierTry(r *journal.Record) bool {
	return slices.EqualFunc(r.States, c.Sides, func(s journal.State, side *Side) bool { return s.Location == side.location() }) &&
		r.States[1].Exception == copyException
}

// Propose proposes the source's bytes for the destination. Ciphertext is the only state that need not parse.
func (c *Copy) Propose() error {
	state, err := c.Source.State()
	if problem, ok := errors.AsType[*statefile.ParseError](err); ok && problem.Problem == statefile.Encrypted {
		return c.Destination.Propose(Proposal{damaged: c.Source.Stored, Exception: copyException, Migrating: true})
	} else if err != nil {
		return err
	}
	return c.Destination.Propose(Proposal{State: c.Source.Stored, Parsed: state, Exception: copyException, Migrating: true})
}

// ReadBack reads the destination again, under its lock, and makes that its Stored bytes.
func (c *Copy) ReadBack(ctx context.Context) ([]byte, error) {
	err := c.Destination.read(ctx, c.Destination.session.Read)
	return c.Destination.Stored, err
}

// WasUndone reports a destination that is as the undo of a copy left it.
func (c *Copy) WasUndone() (bool, error) {
	location := c.Destination.location()
	records, err := c.Journal().List(location)
	if err != nil {
		return false, err
	}
	newest := slices.IndexFunc(records, func(r *journal.Record) bool { return r.Status == journal.Committed })
	if newest < 0 {
		return false, nil
	}
	_, undone := c.copyBehind(records[newest])
	serial := HeaderOf(c.Destination.Stored).Serial
	isLastWrite := slices.ContainsFunc(records[newest].States, func(s journal.State) bool { return s.Location == location && s.SerialAfter == serial })
	return undone && isLastWrite, nil
}

func isCopy(r *journal.Record) bool {
	return len(r.States) == 2 && r.States[1].Exception == copyException
}
