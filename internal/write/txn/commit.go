package txn

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/base/fault"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
)

// CommitOptions are facts for the journal.
type CommitOptions struct {
	Reverts string // the ID of the transaction that this one undoes
}

// CommitError is a commit that did not end cleanly.
type CommitError struct {
	Err error
	// Written is NothingWritten or SomethingWritten.
	Written journal.Extent
	// Record is nil if the commit failed before writing began. Otherwise its
	// Status says how things stand.
	Record *journal.Record
	// Outcome, unless it is "", says what was written, and what to do next.
	Outcome string
}

func (e *CommitError) Error() string {
	if e.Outcome == "" {
		return e.Err.Error()
	}
	return e.Err.Error() + "; " + e.Outcome
}

func (e *CommitError) Unwrap() error { return e.Err }

// Commit writes the proposals, if their verdicts allow it: the journal first, then files, then each state.
// It returns a nil record if nothing is changed, and on failure a *CommitError. Once
// writing has begun, cancelling ctx has no effect. The locks are held until Close.
func (t *Txn) Commit(ctx context.Context, opts CommitOptions) (*journal.Record, error) {
	if t.opts.DryRun || t.ended {
		return nil, errors.New("cannot commit a dry run, or a transaction that has ended")
	}
	if !t.Changed() {
		return nil, nil
	}
	record, failure := t.commit(ctx, opts)
	if failure != nil {
		t.opts.Tally.Add(failure.Written)
		return nil, failure
	}
	t.opts.Tally.Add(journal.SomethingWritten)
	return record, nil
}

func (t *Txn) commit(ctx context.Context, opts CommitOptions) (*journal.Record, *CommitError) {
	if err := t.Objection(); err != nil {
		return nil, &CommitError{Err: err}
	}
	t.ended = true
	if err := t.checkReady(ctx); err != nil {
		return nil, &CommitError{Err: err}
	}
	r := t.record(opts)
	if err := t.seal(ctx, r); err != nil {
		return nil, &CommitError{Err: err}
	}
	if err := t.opts.Journal.Start(ctx, r); err != nil {
		return nil, &CommitError{Err: fmt.Errorf("cannot keep a backup: %w. Make room there, or point TFSURGEON_HOME elsewhere", err)}
	}
	defer r.Release()

	interrupted := ctx.Err()
	ctx = context.WithoutCancel(ctx)
	if interrupted != nil {
		return t.recoverFromFailure(ctx, r, interrupted, true)
	}
	if untouched, err := t.write(ctx); err != nil {
		return t.recoverFromFailure(ctx, r, err, untouched)
	}
	for i, side := range t.writeOrder() {
		if side.Candidate != nil {
			r.States[i].SerialAfter = side.Candidate.Serial() // as read back
		}
	}
	note := noteEncrypted(t.opts.Journal, r, t.writeOrder())
	if err := t.opts.Journal.Finish(ctx, r, journal.Committed, note); err != nil {
		return nil, &CommitError{
			Err: fmt.Errorf("cannot finish the journal's record: %w", err), Written: journal.SomethingWritten, Record: r,
			Outcome: fmt.Sprintf("the whole change was written and read back, so do not repeat it. `tfsurgeon repair` closes transaction %s", r.ID),
		}
	}
	if err := t.updateMoves(r); err != nil {
		return nil, &CommitError{
			Err: fmt.Errorf("cannot record which state is in use: %w", err), Written: journal.SomethingWritten, Record: r,
			Outcome: "the whole change was written and read back, so do not repeat it",
		}
	}
	return r, nil
}

func (t *Txn) files() []FileChange {
	var files []FileChange
	for _, side := range t.Sides {
		files = append(files, side.Files...)
	}
	return files
}

// checkReady finds what would fail a commit halfway, before it starts.
func (t *Txn) checkReady(ctx context.Context) error {
	for _, side := range t.Sides {
		if err := side.checkInUse(); err != nil { // A migration may have run since the proposal, if no lock was held.
			return err
		}
		if side.planner == nil {
			continue
		}
		if path := side.planner.EditedFile(); path != "" {
			return outdatedVerdictError(path)
		}
	}
	files := t.files()
	seen := map[string]bool{}
	for _, file := range files {
		if t.side(file.Path) != nil || seen[file.Path] {
			return fmt.Errorf("%s would be written twice", file.Path)
		}
		seen[file.Path] = true
		if err := file.checkUnchanged(); err != nil {
			return err
		}
	}
	if len(t.Sides) == 1 && len(files) == 0 {
		return ctx.Err() // the one write makes this check itself
	}
	for _, side := range t.Sides {
		same, err := backend.Holds(ctx, side.session, side.Stored)
		if err != nil {
			return err
		}
		if !same {
			return backend.Changed(side.location())
		}
	}
	return ctx.Err()
}

func (t *Txn) record(opts CommitOptions) *journal.Record {
	r := &journal.Record{User: backend.Who(), Command: t.opts.Command, Verification: t.verification(), Reverts: opts.Reverts, Run: t.opts.Run}
	for _, side := range t.writeOrder() {
		r.States = append(r.States, side.entry())
	}
	for _, file := range t.files() {
		r.Files = append(r.Files, file.entry())
	}
	return r
}

// write reports, with any error, whether every state is known to be untouched.
func (t *Txn) write(ctx context.Context) (untouched bool, err error) {
	for _, file := range t.files() {
		if err := fault.Run(ctx, fault.Step{Name: "txn.file", Do: file.write}); err != nil {
			return true, err
		}
	}
	untouched = true
	for _, side := range t.writeOrder() {
		var refused bool
		switch {
		case side.digest != nil:
			refused, err = side.storeDigest(ctx)
		case side.proposed() != nil:
			refused, err = side.store(ctx, side.proposed())
		default:
			continue
		}
		if err != nil {
			return untouched && refused, err
		}
		untouched = false
	}
	return untouched, nil
}

// store writes data and reads it back. It reports whether the backend refused to start.
func (s *Side) store(ctx context.Context, data []byte) (refused bool, err error) {
	if err := fault.Run(ctx, fault.Step{Name: "txn.write", Do: func() error { return s.write(ctx, data) }}); err != nil {
		return errors.Is(err, backend.ErrChanged) || errors.As(err, new(*backend.LockedError)), err
	}
	return false, fault.Run(ctx, fault.Step{Name: "txn.readback", Do: func() error {
		same, err := s.readBack(ctx, data)
		if err == nil && !same {
			err = fmt.Errorf("%s does not hold what was just written to it", s.location())
		}
		return err
	}})
}

// recoverFromFailure learns from the stored bytes how far a failed commit came, and closes
// its record where that is safe.
func (t *Txn) recoverFromFailure(ctx context.Context, r *journal.Record, cause error, untouched bool) (*journal.Record, *CommitError) {
	j := t.opts.Journal
	failure := &CommitError{Err: cause, Written: journal.SomethingWritten, Record: r}
	var found survey
	if !untouched {
		var err error
		found, err = t.surveyAgain(ctx, r)
		if err != nil {
			failure.Outcome = fmt.Sprintf("what is stored now is unknown (%v). Run `tfsurgeon repair` to settle transaction %s, whose backups are in %s", err, r.ID, j.Dir(r.ID))
			return nil, failure
		}
	}
	if found.needsRepair() {
		failure.Outcome = (&UnfinishedError{Record: r, Reason: found.String(), Dir: j.Dir(r.ID)}).Error()
		return nil, failure
	}
	ending, err := conclude(j, r, found)
	failure.Outcome = ending.String()
	if err == nil {
		err = j.Finish(ctx, r, ending.status, cause.Error()+"; "+failure.Outcome)
	}
	switch {
	case err != nil:
		failure.Outcome += fmt.Sprintf(", but transaction %s is still open (%v). Run `tfsurgeon repair`", r.ID, err)
	case ending.status == journal.Committed:
		return r, nil // only the answer was lost
	case ending.status == journal.Aborted && len(ending.kept) == 0:
		failure.Written = journal.NothingWritten
		if len(ending.restored) == 0 {
			failure.Outcome = ""
		}
	}
	return nil, failure
}

// surveyAgain reads every side afresh, and leaves their Stored bytes alone.
func (t *Txn) surveyAgain(ctx context.Context, r *journal.Record) (survey, error) {
	return t.takeSurvey(ctx, r, func(location string) ([]byte, error) {
		var now Side
		err := now.read(ctx, t.side(location).session.Read)
		return now.storedOrNil(), err
	})
}
