package scriptrun

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/migration/script"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// Group is scripts that are written together or not at all.
type Group struct {
	Scripts []*script.Script
	States  []*State
	// Notes are about the whole group. They hold no secrets.
	Notes []string

	run   *Run
	sides map[*script.Script][]*State
}

// Group finds the scripts' states, initialising directories that need it. It takes no lock.
func (r *Run) Group(scripts []*script.Script) (*Group, error) {
	g := &Group{Scripts: scripts, run: r, sides: map[*script.Script][]*State{}}
	var errs []error
	failed := map[script.Side]bool{}
	for _, s := range scripts {
		for _, side := range s.Sides {
			state, err := g.state(side)
			if err == nil && slices.Contains(g.sides[s], state) {
				err = fmt.Errorf(`both sides are %s; use a "state" migration for moves within one state`, state.Target.Store.Location())
			}
			if err == nil {
				g.sides[s] = append(g.sides[s], state)
				state.gates = append(state.gates, gateOf(s, side))
			} else if !failed[side] {
				errs = append(errs, inFile(s, err))
				failed[side] = true
			}
		}
	}
	return g, errors.Join(errs...)
}

func (g *Group) state(side script.Side) (*State, error) {
	target, err := g.run.target(side)
	if err != nil {
		return nil, err
	}
	for _, state := range g.States {
		if state.Target.Store.Location() != target.Store.Location() {
			continue
		}
		if state.Target.RootDir != target.RootDir {
			return nil, fmt.Errorf("%s and %s both lead to %s; check their backends, and any --backend-config", state.Dir, side.Dir, target.Store.Location())
		}
		return state, nil
	}
	state := &State{Dir: side.Dir, Workspace: side.Workspace, Target: target, run: g.run}
	g.States = append(g.States, state)
	return state, nil
}

// Targets are the states to begin the transaction on.
func (g *Group) Targets() []locate.Target {
	targets := make([]locate.Target, len(g.States))
	for i, state := range g.States {
		targets[i] = state.Target
	}
	return targets
}

// DoneBefore returns the transaction in which this very command has done its work, if beginning w has just settled one.
// With no history, only the journal knows that.
func (g *Group) DoneBefore(w *pipeline.Write) *journal.Record {
	if g.run.HasHistory {
		return nil
	}
	for _, settled := range w.Settled {
		if settled.Record.Status == journal.Committed && settled.Record.Command == w.Command {
			return settled.Record
		}
	}
	return nil
}

// Propose applies the scripts, and gives each side of w its proposal, purpose and gates.
// Interrupted is what an earlier run of the same scripts set out to write, or nil.
func (g *Group) Propose(ctx context.Context, w *pipeline.Write, interrupted *Intent) error {
	for i, state := range g.States {
		state.Side = w.Sides[i]
		// The gates change only if the scripts turn out to have run before.
		state.Side.Gates, _ = state.demands()
		state.secrets = w.PolicyFor(ctx, state.Side, state.ops())
		state.converter = w.Converter(ctx, state.Side)
	}
	if !g.resume(interrupted) {
		if err := g.propose(ctx, w.Txn, interrupted); err != nil {
			return err
		}
	}
	for _, state := range g.States {
		var err error
		if state.Side.Gates, err = state.demands(); err != nil {
			return err
		}
		w.Hidden = append(w.Hidden, state.Hidden()...)
		w.Notes = append(w.Notes, state.Notes()...)
	}
	return nil
}

func (g *Group) propose(ctx context.Context, t *txn.Txn, interrupted *Intent) error {
	if err := g.checkSources(); err != nil {
		return err
	}
	err := g.apply(ctx, g.Scripts)
	if err != nil && ctx.Err() == nil && g.run.HasHistory {
		switch done, traceless := g.alreadyDone(); {
		case done == 0 || g.apply(ctx, g.Scripts[done:]) != nil:
		case traceless != nil:
			err = errors.Join(err, errTraceless(traceless))
		default:
			err = g.presumeDone(g.Scripts[:done], err)
		}
	}
	if i := slices.IndexFunc(g.States, func(state *State) bool { return state.overtaken }); err != nil && i >= 0 && ctx.Err() == nil {
		return g.States[i].afterInterruption(interrupted, err)
	} else if err != nil {
		return err
	}
	halfway := slices.ContainsFunc(g.States, func(state *State) bool { return state.written })
	for _, state := range g.States {
		if err := state.propose(); err != nil {
			return err
		}
		if err := state.checkNotRepeated(interrupted); err != nil {
			return err
		}
		// The configuration may have moved on since, and must not keep a move half done.
		state.judged = halfway && state.approved(interrupted)
	}
	for _, state := range g.States {
		for _, receiver := range state.receivers {
			if err := t.Gives(state.Side, receiver.Side); err != nil {
				return g.blameCrossing(err, state, receiver)
			}
		}
	}
	return nil
}

// blameCrossing names the first script that moves objects from one state to another.
func (g *Group) blameCrossing(err error, from, to *State) error {
	i := slices.IndexFunc(g.Scripts, func(s *script.Script) bool { return slices.Equal(g.sides[s], []*State{from, to}) })
	return inFile(g.Scripts[i], fmt.Errorf("%w\nTo run some of the pending files, name them: tfsurgeon run FILE", err))
}

// checkSources refuses a state that is out of use, or that is not there to be changed. An
// action that matches nothing is a success, so its script would be recorded and never applied.
func (g *Group) checkSources() error {
	var errs []error
	for _, state := range g.States {
		s := state.gates[0].script
		errs = append(errs, g.run.checkInUse(s, state.Target))
		creates := slices.ContainsFunc(s.Actions, func(a script.Action) bool { return a.Import != nil || a.Adopt != nil })
		if len(state.Side.Stored) == 0 && g.sides[s][0] == state && !creates {
			errs = append(errs, inFile(s, fmt.Errorf("there is no state at %s to change; check the directory, the workspace and the backend's settings", state.Target.Store.Location())))
		}
	}
	return errors.Join(errs...)
}

// mostProblems ends the search for more, since late ones tend to follow from early ones.
const mostProblems = 50

// apply starts afresh from the stored states, and goes on after an action that fails.
func (g *Group) apply(ctx context.Context, scripts []*script.Script) error {
	if err := g.reset(); err != nil {
		return err
	}
	var errs []error
	note := func(err error) {
		if err != nil {
			errs = append(errs, err)
		}
	}
	for _, s := range scripts {
		if s.Type == script.MultiState {
			errs = append(errs, g.cross(ctx, s)...)
		} else if state := g.sides[s][0]; !state.written {
			for _, action := range s.Actions {
				if ctx.Err() == nil && len(errs) < mostProblems {
					note(state.act(ctx, action))
				}
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		} else if len(errs) >= mostProblems {
			return errors.Join(append(errs, errors.New("any later actions were not tried"))...)
		}
		for _, state := range g.sides[s] {
			note(state.passed(ctx, s))
		}
	}
	for _, state := range g.States {
		note(state.adoptWaiting(ctx))
	}
	return errors.Join(errs...)
}

func (g *Group) reset() error {
	for _, s := range g.Scripts {
		if s.Type != script.MultiState {
			continue
		}
		if err := g.sides[s][1].Side.StartLike(g.sides[s][0].Side); err != nil {
			return err
		}
	}
	for _, state := range g.States {
		if err := state.reset(); err != nil {
			return err
		}
	}
	return nil
}

func (s *State) act(ctx context.Context, action script.Action) (err error) {
	if s.waitsFor(action) {
		err = s.adoptWaiting(ctx)
	}
	switch {
	case action.Import != nil, action.Adopt != nil:
		s.waiting = append(s.waiting, action)
		return nil
	case action.Upgrade != nil:
		return errors.Join(err, action.Wrap(s.upgrade(ctx, action.Upgrade)))
	}
	return errors.Join(err, action.Wrap(s.draft.Apply(action.Ops...)))
}
