package rescue

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/errkind"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/merge"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// What becomes of errored.tfstate.
const (
	erroredStored  = "stored"
	erroredMerged  = "merged"
	erroredSkipped = "skipped"
)

// checkErroredOwner refuses an errored.tfstate that is, or may be, another state's.
func (r *Run) checkErroredOwner(ctx context.Context) error {
	if r.errored == nil {
		return nil
	}
	stored, err := r.sess.ReadState(ctx, r.Target)
	if err != nil && !errors.Is(err, backend.ErrNoState) {
		return err
	}
	destination := Destination{Workspace: r.Target.Workspace, State: stored, Confirmed: r.sess.Workspace != "" || r.applyLocked}
	choice, err := r.errored.CheckOwner(destination, r.others.States)
	foreign, isForeign := errors.AsType[*ForeignError](err)
	switch {
	case isForeign && foreign.Owner.SameModule:
		return errkind.Undone.Mark(hint.Repeat(err, "To rescue that workspace", hint.Workspace.To(foreign.Owner.Workspace)))
	case isForeign:
		return errkind.Undone.Mark(hint.With(err, "Move the file to that root module, and run rescue there."))
	case choice != nil:
		return r.writing.Ask.Get(ctx, *choice)
	}
	return err
}

// takeErrored joins errored.tfstate to the stored state. The result has the serial below the one to
// write, and exception is the journal's reason if that is not the stored one.
func (r *Run) takeErrored(ctx context.Context, stored *statefile.State) (joined *statefile.State, exception string, err error) {
	report := &erroredReport{Path: r.errored.Path, SetAsideAs: r.errored.AsidePath(), Action: erroredStored}
	r.Report.Errored = report
	isFirst := r.write.Sides[0].Stored == nil
	joined = r.errored.State
	if !isFirst {
		joined, err = r.joinErrored(ctx, stored)
		if err != nil {
			return nil, "", err
		}
	}
	serial := stored.Serial()
	switch {
	case report.Action == erroredSkipped:
		return stored, "", nil
	case report.Action == erroredMerged:
		exception = "a merge with errored.tfstate ends above both serials"
		serial = joined.Serial() - 1
	case isFirst:
		exception = "errored.tfstate is the first state"
		serial = joined.Serial() // An older copy must not pass for a newer one.
	}
	if err := r.consentToLoseSecrets(ctx, joined); err != nil {
		return nil, "", r.keepingSince(err)
	}
	// After a merge, or under a later lock, some other apply may be the interrupted one.
	r.request.Ended = report.Action == erroredStored && !r.request.Since.After(r.errored.Written)
	r.expectRecorded(stored, joined)
	joined, err = WithSerial(joined, serial)
	return joined, exception, err
}

// joinErrored returns the file's own state if it supersedes the stored one, and otherwise their merge.
func (r *Run) joinErrored(ctx context.Context, stored *statefile.State) (*statefile.State, error) {
	side := r.write.Sides[0]
	errored := history.Named{Name: "errored.tfstate", State: r.errored.State}
	if errored.State.Version() < 4 && stored.Version() >= 4 {
		return nil, fmt.Errorf("errored.tfstate has format version %d, and the stored state has %d. Convert it first: %s",
			errored.State.Version(), stored.Version(), termtext.Command("tfsurgeon", "upgrade", "--state", r.errored.Path))
	}
	base := r.erroredAncestor(ctx, stored)
	if merge.CheckBase(side, base, errored) != nil {
		return nil, errors.New("the base is newer than the stored state or errored.tfstate, so they cannot both descend from it")
	}
	fork, err := r.errored.Fork(ctx, r.sess.Runner(side.Target), stored, base.State, r.sess.Secrets(side.Target))
	if err != nil || fork.Superseded {
		return errored.State, err
	}
	if base.State == nil && fork.Base != nil {
		base.Name = "only the objects that one side lacks and a refresh finds gone"
	}
	base.State = fork.Base
	if err := r.mergeErrored(ctx, errored, base); err != nil {
		return nil, err
	}
	if side.Candidate == nil {
		r.Report.Errored.Action = erroredSkipped
	}
	return side.Candidate, nil
}

func (r *Run) mergeErrored(ctx context.Context, errored, base history.Named) error {
	opts := r.opts.Merge
	opts.Base = base
	opts.TwoWay = true // After an undo, merge's own search would take the file for an ancestor, and its objects for removed.
	if opts.Ask != nil {
		fmt.Fprintln(r.write.Screen(), `Merging errored.tfstate ("theirs") into the stored state ("ours").`)
	}
	report, err := merge.Join(ctx, r.write, errored, opts)
	r.Report.Errored.Action = erroredMerged
	r.Report.Errored.Merge = report
	if err == nil {
		return nil
	}
	if errors.Is(err, diff.ErrLineage) {
		err = errors.New("errored.tfstate has another lineage than the stored state")
		return errkind.Undone.Mark(hint.With(err, "If it is from another workspace, choose that one. If both began as this state's first, add %s", hint.IgnoreLineage))
	}
	err = fmt.Errorf("merging errored.tfstate (theirs) into the stored state (ours): %w", err)
	if report != nil && report.Base == "" {
		return hint.With(err, "Conflicts may be fewer with %s, the time that the apply began, or %s, the state that it began from.", hint.Since, hint.Base)
	}
	return err
}

// consentToLoseSecrets asks unless the backend's own history shows that the apply replaced them, and nobody wrote since.
func (r *Run) consentToLoseSecrets(ctx context.Context, joined *statefile.State) error {
	var losses []loss.Loss
	if merged := r.Report.Errored.Merge; merged != nil {
		losses = merged.Unagreed
	} else if r.opts.Merge.Base.State != nil {
		losses = r.write.Losses(r.write.Sides[0], joined)
	}
	return r.write.ConsentToLose(ctx, "Taking in errored.tfstate", r.opts.Merge.Discards.Unnamed(SecretsAmong(losses)))
}

// expectRecorded tells the verdict that what the failed apply recorded belongs in the state,
// even where the next apply has to replace or destroy it.
func (r *Run) expectRecorded(stored, joined *statefile.State) {
	recorded := map[string]bool{}
	for _, change := range diff.Compare(stored, joined).Objects {
		if change.After != nil {
			recorded[change.After.Addr().String()] = true
		}
	}
	purpose := &r.write.Sides[0].Purpose
	purpose.Recorded = true
	purpose.Expects = func(change tfplan.Change) bool { return recorded[change.Address] }
}
