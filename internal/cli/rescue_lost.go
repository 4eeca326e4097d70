package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// checkNotLost refuses to start from nothing where a state has been stored before. A kill or a full disk can
// empty a file, and no search finds the passwords and keys that only the state held.
func (r *rescuer) checkNotLost(ctx context.Context, side *txn.Side) error {
	if side.Stored != nil || r.fromNothing {
		return nil
	}
	for _, backup := range history.Backups(ctx, r.f.Session, side.Target) {
		state := backup.State
		if e := r.errored; e != nil && e.State.Lineage() == state.Lineage() && e.State.Serial() >= state.Serial() {
			continue
		}
		if slices.ContainsFunc(state.Objects(), func(o *statefile.Object) bool { return o.Addr().Mode == statefile.Managed }) {
			return codedError{fmt.Errorf("no state is stored, but %s has %s at serial %d, so the state may have been lost. Do not apply.\n"+
				"Restore it with `%s`, and then rescue. If that copy is of another state, or its objects are gone, add --from-nothing",
				backup.Name, termtext.Count(len(state.Objects()), "object"), state.Serial(), r.report.command("repair")), exitFindings}
		}
	}
	return nil
}
