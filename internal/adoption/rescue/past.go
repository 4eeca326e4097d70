package rescue

import (
	"context"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// erroredAncestor returns the newest state known to have been stored when the failed apply began. Its State may be nil.
// The file itself was never stored, so no history has its bytes, and its serial says nothing of where it forked.
func (r *Run) erroredAncestor(ctx context.Context, stored *statefile.State) history.Named {
	if r.opts.Merge.Base.State != nil {
		return r.opts.Merge.Base
	}
	began := r.request.Since
	if began.IsZero() || began.After(r.errored.Written) {
		return history.Named{}
	}
	past := history.Past(ctx, r.sess, r.Target)
	if r.underLock != nil {
		load := func() ([]byte, error) { return r.underLock, nil }
		past = append(past, history.Copy{Name: "the state under the apply's lock", Time: began, Load: load})
	}
	return history.NewestBy(began, past, func(state *statefile.State) bool {
		return state.Lineage() == stored.Lineage() && state.Serial() <= stored.Serial() && state.Serial() < r.errored.State.Serial()
	})
}

// stateBeforeApply returns a state that holds nothing which the interrupted apply made, or nil.
func (r *Run) stateBeforeApply(ctx context.Context, stored *statefile.State) *statefile.State {
	began := r.request.Since
	if began.IsZero() {
		return nil
	}
	past := history.Past(ctx, r.sess, r.Target)
	if r.leftLockFile {
		// Terraform backs a local state up once, before its first write. A later run would have removed the lock file.
		backup := r.Target.Store.Location() + ".backup"
		load := func() ([]byte, error) { return textenc.MaxState.ReadFile(backup) }
		past = append(past, history.Copy{Name: backup, Time: began, Load: load})
	}
	return history.NewestBy(began, past, func(state *statefile.State) bool { return state.Lineage() == stored.Lineage() }).State
}
