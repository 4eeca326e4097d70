package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/rescue"
	"github.com/tfsurgeon/tfsurgeon/internal/base/errkind"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// checkErroredOwner refuses an errored.tfstate that is, or may be, another state's.
func (r *rescuer) checkErroredOwner(ctx context.Context, target locate.Target) error {
	if r.errored == nil {
		return nil
	}
	stored, err := r.f.ReadState(ctx, target)
	if err != nil && !errors.Is(err, backend.ErrNoState) {
		return err
	}
	destination := rescue.Destination{Workspace: target.Workspace, State: stored, Confirmed: r.f.Workspace != "" || r.applyLocked}
	choice, err := r.errored.CheckOwner(destination, r.others.States)
	foreign, isForeign := errors.AsType[*rescue.ForeignError](err)
	switch {
	case isForeign && foreign.Owner.SameModule:
		return errkind.Undone.Mark(fmt.Errorf("%w\nRescue that workspace:\n  %s", err, r.f.repeatWith("--workspace", foreign.Owner.Workspace)))
	case isForeign:
		return errkind.Undone.Mark(fmt.Errorf("%w\nMove the file to that root module, and run rescue there", err))
	case choice != nil:
		return r.f.asker(r.flags).Get(ctx, *choice)
	}
	return err
}

// takeErrored joins errored.tfstate to the stored state. The result has the serial below the one to
// write, and exception is the journal's reason if that is not the stored one.
func (r *rescuer) takeErrored(ctx context.Context, w *write, stored *statefile.State) (joined *statefile.State, exception string, err error) {
	side := w.Sides[0]
	report := &erroredReport{Path: r.errored.Path, SetAsideAs: r.errored.AsidePath(), Action: "stored"}
	r.report.Errored, joined = report, r.errored.State
	if joined.Version() < 4 && stored.Version() >= 4 && side.Stored != nil {
		return nil, "", fmt.Errorf("errored.tfstate has format version %d, and the stored state has %d. Convert it first: %s",
			joined.Version(), stored.Version(), termtext.Command("tfsurgeon", "upgrade", "--state", r.errored.Path))
	}
	serial := stored.Serial()
	if side.Stored == nil {
		exception, serial = "errored.tfstate is the first state", joined.Serial() // An older copy must not pass for a newer one.
	} else if base, superseded, err := r.fork(ctx, w, stored); err != nil {
		return nil, "", err
	} else if !superseded {
		if joined, err = r.mergeErrored(ctx, w, base); err != nil {
			return nil, "", err
		} else if joined == nil {
			report.Action = "skipped"
			return stored, "", nil
		}
		report.Action, exception, serial = "merged", "a merge with errored.tfstate ends above both serials", joined.Serial()-1
	}
	err = r.consentToLoseSecrets(ctx, w, joined)
	if err != nil {
		return nil, "", r.keepingSince(err)
	}
	// After a merge, or under a later lock, some other apply may be the interrupted one.
	r.request.Ended = report.Action == "stored" && !r.request.Since.After(r.errored.Written)
	// What the failed apply recorded belongs in the state, even where the next one has to replace or destroy it.
	recorded := map[string]bool{}
	for _, change := range diff.Compare(stored, joined).Objects {
		if change.After != nil {
			recorded[change.After.Addr().String()] = true
		}
	}
	side.Purpose.Recorded = true
	side.Purpose.Expects = func(change tfplan.Change) bool { return recorded[change.Address] }
	joined, err = rescue.WithSerial(joined, serial)
	return joined, exception, err
}

// consentToLoseSecrets asks unless the backend's own history shows that the apply replaced them, and nobody wrote since.
func (r *rescuer) consentToLoseSecrets(ctx context.Context, w *write, joined *statefile.State) error {
	var losses []loss.Loss
	if merge := r.report.Errored.Merge; merge != nil {
		losses = merge.unagreed
	} else if r.base != "" {
		losses = w.Losses(w.Sides[0], joined)
	}
	return w.ConsentToLose(ctx, "Taking in errored.tfstate", r.merge.discards.Unnamed(rescue.SecretsAmong(losses)))
}

// fork returns the base for a merge, unless the file supersedes the stored state.
func (r *rescuer) fork(ctx context.Context, w *write, stored *statefile.State) (base namedState, superseded bool, err error) {
	base = r.erroredAncestor(ctx, w, stored)
	if err := (mergeOptions{base: base}).checkBase(w.Sides[0], namedState{name: "errored.tfstate", state: r.errored.State}); err != nil {
		return base, false, errors.New("--base is newer than the stored state or errored.tfstate, so they cannot both descend from it")
	}
	fork, err := r.errored.Fork(ctx, r.f.Runner(w.Sides[0].Target), stored, base.state, r.f.Secrets(w.Sides[0].Target))
	if base.state == nil && fork.Base != nil {
		base.name = "only the objects that one side lacks and a refresh finds gone"
	}
	base.state = fork.Base
	return base, fork.Superseded, err
}

// mergeErrored returns nil if the file adds nothing.
func (r *rescuer) mergeErrored(ctx context.Context, w *write, base namedState) (_ *statefile.State, err error) {
	side, report := w.Sides[0], r.report.Errored
	report.Action = "merged"
	r.merge.base, r.merge.twoWay = base, true // After an undo, its own search of history would take the file for an ancestor, and its objects for removed.
	if r.f.canAsk() {
		r.f.progress.Stop()
		fmt.Fprintln(r.f.errOut, `Merging errored.tfstate ("theirs") into the stored state ("ours").`)
	}
	report.Merge, err = w.proposeMerge(ctx, side, namedState{name: "errored.tfstate", state: r.errored.State}, r.merge)
	switch {
	case errors.Is(err, diff.ErrLineage):
		return nil, codedError{errors.New("errored.tfstate has another lineage than the stored state. If it is from another workspace, choose that one; " +
			"if both began as this state's first, add --ignore-lineage"), exitFindings}
	case err != nil && report.Merge != nil && report.Merge.Base == "":
		return nil, fmt.Errorf("merging errored.tfstate (theirs) into the stored state (ours): %w\nConflicts may be fewer with --since, the time that the apply began, or --base, the state that it began from", err)
	case err != nil:
		return nil, fmt.Errorf("merging errored.tfstate (theirs) into the stored state (ours): %w", err)
	}
	return side.Candidate, nil
}
