package cli

import (
	"context"
	"slices"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// pastState is a state that the backend held at a known time.
type pastState struct {
	name string
	time time.Time
	load func() ([]byte, error)
}

// erroredAncestor returns the newest state known to have been stored when the failed apply began, or no state.
// The file itself was never stored, so no history has its bytes, and its serial says nothing of where it forked.
func (r *rescuer) erroredAncestor(ctx context.Context, w *write, stored *statefile.State) namedState {
	if r.merge.base.state != nil {
		return r.merge.base
	}
	began := r.request.Since
	if began.IsZero() || began.After(r.errored.Written) {
		return namedState{}
	}
	past := r.pastStates(ctx, w)
	if r.underLock != nil {
		past = append(past, pastState{"the state under the apply's lock", began, func() ([]byte, error) { return r.underLock, nil }})
	}
	return newestBy(began, past, func(state *statefile.State) bool {
		return state.Lineage() == stored.Lineage() && state.Serial() <= stored.Serial() && state.Serial() < r.errored.State.Serial()
	})
}

// stateBeforeApply returns a state that holds nothing which the interrupted apply made, or nil.
func (r *rescuer) stateBeforeApply(ctx context.Context, w *write, stored *statefile.State) *statefile.State {
	began := r.request.Since
	if began.IsZero() {
		return nil
	}
	past := r.pastStates(ctx, w)
	if r.leftLockFile {
		// Terraform backs a local state up once, before its first write. A later run would have removed the lock file.
		backup := w.Sides[0].Target.Store.Location() + ".backup"
		past = append(past, pastState{backup, began, func() ([]byte, error) { return textenc.MaxState.ReadFile(backup) }})
	}
	return newestBy(began, past, func(state *statefile.State) bool { return state.Lineage() == stored.Lineage() }).state
}

// newestBy returns the last state that was stored by the deadline and fits, or no state.
func newestBy(deadline time.Time, past []pastState, fits func(*statefile.State) bool) namedState {
	past = slices.DeleteFunc(past, func(p pastState) bool { return p.time.After(deadline) })
	slices.SortStableFunc(past, func(a, b pastState) int { return b.time.Compare(a.time) })
	for _, p := range past[:min(len(past), ancestryDepth)] {
		data, err := p.load()
		if err != nil {
			continue
		}
		state, err := statefile.Parse(data)
		if err == nil && fits(state) {
			return namedState{name: p.name, state: state}
		}
	}
	return namedState{}
}

func (r *rescuer) pastStates(ctx context.Context, w *write) (past []pastState) {
	target := w.Sides[0].Target
	if historian, ok := target.Store.(backend.Historian); ok {
		for _, v := range r.f.versions(ctx, target) {
			past = append(past, pastState{versionPrefix + v.ID, v.Time, func() ([]byte, error) { return historian.ReadVersion(ctx, v.ID) }})
		}
	}
	records, _ := w.Journal().List("") // One that cannot be read only leaves an older base, or none.
	for _, record := range records {
		for _, s := range record.States {
			if record.Status == journal.Committed && s.After != nil && s.Location == target.Store.Location() {
				past = append(past, pastState{record.ID + ":after", record.Time, func() ([]byte, error) { return w.Journal().Load(record, s.After) }})
			}
		}
	}
	return past
}
