package txn

import (
	"bytes"
	"context"
	"errors"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/salvage"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// MarkConflict stores a state between git's conflict markers, beside the two that it could not be merged with.
// It needs no backup, since the marked file holds the state whole.
func MarkConflict(ctx context.Context, opts Options, target locate.Target, base, theirs []byte) (err error) {
	t, err := open(ctx, opts, []locate.Target{target})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.Close()) }()
	side := t.Sides[0]
	conflict := salvage.Marked{Base: base, Ours: side.Stored, Theirs: theirs}
	if earlier := salvage.Unmark(side.Stored); earlier != nil && bytes.Equal(bytes.TrimSpace(earlier.Theirs), bytes.TrimSpace(theirs)) {
		return nil // An earlier try at this merge has marked it.
	}
	opts.Tally.Add(journal.SomethingWritten)
	_, err = side.store(context.WithoutCancel(ctx), conflict.Bytes())
	return err
}
