package txn

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// Settlement is what became of an interrupted transaction. The record's Status says how it ended.
type Settlement struct {
	Record  *journal.Record
	Outcome string
	// Doubled, unless empty, keeps the transaction open: only the user can say which state is to have these objects.
	Doubled []Doubled
}

func (s Settlement) String() string {
	if s.Record.Status == journal.Pending {
		return fmt.Sprintf("transaction %s was interrupted: %s", s.Record.ID, s.Outcome)
	}
	return fmt.Sprintf("interrupted transaction %s is now %s: %s", s.Record.ID, s.Record.Status, s.Outcome)
}

// UnfinishedError is an interrupted transaction that only repair can settle.
type UnfinishedError struct {
	Record *journal.Record
	Reason string
	Dir    string // holds its backups
}

func (e *UnfinishedError) Error() string {
	return fmt.Sprintf("transaction %s is unfinished: %s. Run `tfsurgeon repair` to settle it from the copies in %s", e.Record.ID, e.Reason, e.Dir)
}

// runningError counts as backend.ErrChanged, since trying again can succeed.
type runningError struct{ record *journal.Record }

func (e runningError) Error() string {
	return fmt.Sprintf("another tfsurgeon is writing this state, in transaction %s. Try again when it has finished", e.record.ID)
}

func (e runningError) Is(target error) bool { return target == backend.ErrChanged }

// Settle locks the states of an unfinished transaction, and closes it according
// to what they hold. If that takes a write, it returns an *UnfinishedError unless
// repair is true. A dry run changes nothing, and returns what would happen with
// the record still pending.
func Settle(ctx context.Context, opts Options, r *journal.Record, repair bool) (_ Settlement, err error) {
	var targets []locate.Target
	for _, state := range r.States {
		target, err := reopen(state, opts.Locate)
		if err != nil {
			return Settlement{}, err
		}
		targets = append(targets, target)
	}
	t, err := open(ctx, opts, targets)
	if err != nil {
		return Settlement{}, err
	}
	defer func() { err = errors.Join(err, t.Close()) }()
	// Whoever held the lock may have finished it.
	r, err = opts.Journal.Find(r.ID)
	if err != nil {
		return Settlement{}, err
	}
	if r.Status != journal.Pending {
		return Settlement{Record: r, Outcome: "it had been finished already"}, nil
	}
	return t.settle(ctx, r, repair)
}

func (t *Txn) settlePending(ctx context.Context) error {
	j := t.opts.Journal
	pending, err := j.Pending()
	if err != nil {
		return fmt.Errorf("an unfinished transaction may concern this state: %w", err)
	}
	for _, r := range pending {
		if !slices.ContainsFunc(t.Sides, func(s *Side) bool { return r.Touches(s.location()) }) {
			continue
		}
		var settlement Settlement
		if slices.ContainsFunc(r.States, func(s journal.State) bool { return t.side(s.Location) == nil }) {
			settlement, err = t.settleFromOneSide(ctx, r)
		} else {
			settlement, err = t.settle(ctx, r, false)
		}
		if err != nil {
			return err
		}
		t.Settled = append(t.Settled, settlement)
	}
	return nil
}

func (t *Txn) settle(ctx context.Context, r *journal.Record, repair bool) (Settlement, error) {
	if r.Running { // Only where no lock keeps writers apart. Taking its files back now would split its change.
		return Settlement{}, runningError{r}
	}
	j := t.opts.Journal
	found, err := t.surveyStored(ctx, r)
	if err != nil {
		return Settlement{}, fmt.Errorf("cannot settle transaction %s: %w", r.ID, err)
	}
	// Once someone else has written, the only thing to repair is a torn state.
	needsRepair := found.needsRepair()
	if found.has(holdsForeign) {
		needsRepair = found.has(holdsTorn)
	}
	if needsRepair && !repair {
		return Settlement{}, &UnfinishedError{Record: r, Reason: found.String(), Dir: j.Dir(r.ID)}
	}
	doubled, err := t.doubled(r, found)
	if err != nil {
		return Settlement{}, fmt.Errorf("cannot settle transaction %s: %w", r.ID, err)
	}
	if len(doubled) > 0 && !found.has(holdsTorn) {
		return Settlement{Record: r, Outcome: describeDoubled(found, doubled), Doubled: doubled}, nil
	}
	if t.opts.DryRun {
		return Settlement{Record: r, Outcome: found.forecast()}, nil
	}
	var repaired string
	if needsRepair {
		t.opts.Tally.Add(journal.OnlyEarlierWork)
		repaired, err = t.repair(context.WithoutCancel(ctx), r, found)
		if err != nil {
			return Settlement{}, fmt.Errorf("cannot repair transaction %s, which stays unfinished; its copies are in %s: %w", r.ID, j.Dir(r.ID), err)
		}
	}
	if repaired != "" && found.has(holdsForeign) {
		// A state that could not be read until now may share an object with the one that someone wrote.
		doubled, err = t.doubledAfterRepair(ctx, r, found)
		if err != nil {
			return Settlement{}, fmt.Errorf("cannot settle transaction %s: %w", r.ID, err)
		}
		if len(doubled) > 0 {
			return Settlement{Record: r, Outcome: repaired + describeDoubled(found, doubled), Doubled: doubled}, nil
		}
	}
	ending, err := conclude(j, r, found)
	outcome := ending.String()
	if repaired != "" && ending.status == journal.Aborted {
		outcome = "none of its change remains" + ending.files()
	}
	outcome = repaired + outcome
	if err == nil {
		t.opts.Tally.Add(journal.OnlyEarlierWork)
		err = j.Finish(ctx, r, ending.status, "interrupted; "+outcome)
	}
	if err != nil {
		return Settlement{}, fmt.Errorf("cannot close transaction %s (%s): %w", r.ID, outcome, err)
	}
	return Settlement{Record: r, Outcome: outcome}, nil
}

// surveyStored surveys the states as they were read.
func (t *Txn) surveyStored(ctx context.Context, r *journal.Record) (survey, error) {
	return t.takeSurvey(ctx, r, func(location string) ([]byte, error) {
		side := t.side(location)
		if side == nil {
			return nil, fmt.Errorf("%s has become a link to another file", location)
		}
		return side.storedOrNil(), nil
	})
}

// forward reports whether repair completes the transaction rather than takes it
// back: a state that was written may have been used, and a first one has no past.
func (s survey) forward() bool {
	return s.has(holdsNew) || slices.ContainsFunc(s, func(f finding) bool { return f.holds == holdsTorn && f.state.Before == nil })
}

// repair writes the journal's copies, and updates found to match.
func (t *Txn) repair(ctx context.Context, r *journal.Record, found survey) (done string, err error) {
	forward := found.forward()
	foreign := found.has(holdsForeign)
	for i, f := range found {
		// Once someone else has written, completing could remove an object from its last state.
		source := f.state.Before
		result := holdsOld
		verb := "restored"
		isTorn := f.holds == holdsTorn
		hasNoPast := isTorn && source == nil
		if (forward && !foreign) || hasNoPast {
			source = f.state.After
			result = holdsNew
			verb = "completed"
		}
		lagsBehind := f.holds == holdsOld && result == holdsNew
		if !isTorn && !lagsBehind {
			continue
		}
		data, err := t.loadToStore(r, f.state, source)
		if err == nil {
			_, err = t.side(f.state.Location).store(ctx, data)
		}
		if err != nil {
			return "", err
		}
		found[i].holds = result
		done += fmt.Sprintf("%s %s from the journal; ", verb, f.state.Location)
	}
	return done, nil
}

// loadToStore leaves ciphertext as it is where that can be stored, so that a second crash still matches the journal.
func (t *Txn) loadToStore(r *journal.Record, state journal.State, c *journal.Copy) ([]byte, error) {
	if t.side(state.Location).isSealed() {
		return t.Journal().Load(r, c)
	}
	return t.load(r, state, c)
}

func (s survey) forecast() string {
	switch {
	case len(s) == 0:
		return "it changed only files, which would be put back"
	case s.has(holdsForeign):
		return s.String() + "; it would be closed as superseded"
	case s.forward():
		return s.String() + "; it would be completed"
	}
	return s.String() + "; it would be taken back"
}
