package txn

import (
	"context"
	"errors"

	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// HoldsWritten reports whether one of r's states is still what r stored there, but for its serial. It takes no lock.
// A state that has been retired since gives a *MigratedOnError.
func HoldsWritten(ctx context.Context, opts Options, r *journal.Record, state journal.State) (_ bool, err error) {
	target, err := reopen(state, opts.Locate)
	if err != nil {
		return false, err
	}
	opts.DryRun = true
	t, err := open(ctx, opts, []locate.Target{target})
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, t.Close()) }()
	written, err := t.load(r, state, state.After)
	if err != nil {
		return false, err
	}
	side := t.Sides[0]
	if side.same(written, side.Stored) {
		return true, nil
	}
	if err := side.checkNotMigratedOn(); err != nil {
		return false, err
	}
	current, _ := side.State() // What does not parse, and is other bytes, has moved on.
	return current != nil && isAsWritten(written, current), nil
}
