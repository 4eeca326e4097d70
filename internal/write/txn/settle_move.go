package txn

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Doubled is an object that an interrupted move has left in two states.
type Doubled struct{ Source, Destination Whereabouts }

// Whereabouts is an object's place in one of a transaction's states.
type Whereabouts struct {
	State journal.State
	Ref   statefile.Ref
}

// doubled returns the objects that a transaction set out to move, and that both states hold now. It is for a
// move that someone has written over, which the journal's copies can neither complete nor take back.
func (t *Txn) doubled(r *journal.Record, found survey) ([]Doubled, error) {
	if len(found) < 2 || !found.has(holdsForeign) {
		return nil, nil
	}
	type content struct{ resourceType, attributes string }
	left := map[content]Whereabouts{}
	arrived := map[content]Whereabouts{}
	var order []content
	for _, f := range found {
		changes, err := t.intendedChanges(r, f.state)
		if err != nil {
			return nil, err
		}
		now, err := t.side(f.state.Location).State()
		if err != nil {
			continue // Terraform can do no harm with a state that it cannot read.
		}
		for _, change := range changes {
			o := change.Before
			places := left
			if change.Kind == diff.Added {
				o = change.After
				places = arrived
			} else if change.Kind != diff.Removed {
				continue
			}
			held := recordOf(o, now)
			if held == nil || o.Addr().Mode != statefile.Managed {
				continue
			}
			key := content{o.Addr().Type, compactAttributes(o)}
			places[key] = Whereabouts{f.state, held.Ref()}
			order = append(order, key)
		}
	}
	var all []Doubled
	for _, key := range order {
		source, inSource := left[key]
		destination, inDestination := arrived[key]
		if inSource && inDestination {
			all = append(all, Doubled{source, destination})
			delete(left, key)
		}
	}
	return all, nil
}

func (t *Txn) doubledAfterRepair(ctx context.Context, r *journal.Record, found survey) ([]Doubled, error) {
	for _, side := range t.Sides {
		if err := side.read(ctx, side.session.Read); err != nil {
			return nil, err
		}
	}
	return t.doubled(r, found)
}

// compactAttributes is the same for both records of a moved object, whatever the layout of their states.
func compactAttributes(o *statefile.Object) string {
	return string(jsonspan.Style{}.Format(jsonspan.Value(o.Attributes())))
}

// intendedChanges are those that a transaction set out to make in one state.
func (t *Txn) intendedChanges(r *journal.Record, state journal.State) ([]diff.ObjectChange, error) {
	beforeBytes, beforeErr := t.load(r, state, state.Before)
	afterBytes, afterErr := t.load(r, state, state.After)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return nil, err
	}
	after, err := statefile.Parse(afterBytes)
	if err != nil {
		return nil, err
	}
	before, err := formerState(beforeBytes, after)
	if err != nil {
		return nil, err
	}
	return diff.Compare(before, after).Objects, nil
}

// recordOf finds an object in a later state, where it may have changed or moved. It returns nil if it is gone.
func recordOf(o *statefile.Object, state *statefile.State) *statefile.Object {
	if there := state.Object(o.Ref()); there != nil && identity.Mark(there) == identity.Mark(o) {
		return there
	}
	mark := identity.Mark(o)
	mayCoincide := identity.ID(o) != "" && identity.Unique(o) == ""
	if mark == "" || mayCoincide {
		return nil
	}
	for _, other := range state.Objects() {
		if other.Addr().Type == o.Addr().Type && other.Provider() == o.Provider() && identity.Mark(other) == mark {
			return other
		}
	}
	return nil
}

// settleFromOneSide deals with a transaction that also involves states which t has not locked. Once someone has written over
// it, settling writes no state, so reading the others is enough, and a write that removes a doubled object is not held up.
func (t *Txn) settleFromOneSide(ctx context.Context, r *journal.Record) (_ Settlement, err error) {
	var others []locate.Target
	unfinished := &UnfinishedError{Record: r, Dir: t.Journal().Dir(r.ID)}
	for _, state := range r.States {
		if t.side(state.Location) != nil {
			continue
		}
		unfinished.Reason = "it also involves " + state.Location
		target, err := reopen(state, t.opts.Locate)
		if err != nil {
			return Settlement{}, unfinished
		}
		others = append(others, target)
	}
	reading := t.opts
	reading.DryRun = true
	read, err := open(ctx, reading, others)
	if err != nil {
		return Settlement{}, unfinished
	}
	defer func() { err = errors.Join(err, read.Close()) }()

	whole := &Txn{opts: t.opts, Sides: slices.Concat(t.Sides, read.Sides)}
	found, err := whole.surveyStored(ctx, r)
	if err != nil || r.Running || !found.has(holdsForeign) || found.has(holdsTorn) {
		return Settlement{}, unfinished
	}
	return whole.settle(ctx, r, false)
}

func describeDoubled(found survey, all []Doubled) string {
	first := all[0].Source.Ref.String()
	if len(all) == 1 {
		return fmt.Sprintf("%s, so %s is in both states, and an apply in either could destroy it", found, first)
	}
	return fmt.Sprintf("%s, so %s and %d more are in both states, and an apply in either could destroy them", found, first, len(all)-1)
}
