package stage

import (
	"errors"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// ErrNoEffect refuses a step that changes nothing.
var ErrNoEffect = errors.New("that changes nothing")

// Add stages one more step.
func (s *Stage) Add(step Step) (*Stage, error) {
	if step.Secret != "" {
		s.conceal(step.Secret)
	}
	working, err := s.apply(s.Working, step.Ops)
	if err != nil {
		return nil, err
	} else if working == s.Working {
		return nil, ErrNoEffect
	}
	changes := diff.Compare(s.Working, working)
	step.met = footprintOf(changes)
	step.lineage = s.Base.Lineage()
	for _, value := range session.Exposed(s.Secrets, changes) {
		s.conceal(value)
		step.Unmarked = true
	}
	return s.with(append(slices.Clip(s.Steps), step), working).following(s), nil
}

// conceal lasts for the run, through commits, reloads and workspaces, since the state itself may not give the secret away.
func (s *Stage) conceal(value string) {
	s.Session.Conceal(value)
	s.origin.Conceal(value)
}

// Drop takes out one step. Later ones that rested on it come into conflict.
func (s *Stage) Drop(i int) *Stage {
	return s.replay(slices.Delete(slices.Clone(s.Steps), i, i+1)).following(s)
}

// Keep settles a conflict in favour of the step, if that can still be applied.
func (s *Stage) Keep(i int) (*Stage, error) {
	steps := slices.Clone(s.Steps)
	steps[i].met = nil
	next := s.replay(steps)
	if conflict := next.Steps[i].Conflict; conflict != "" {
		return nil, errors.New(conflict)
	}
	return next.following(s), nil
}

// CanUndo reports whether there is an Add, a Drop or a Keep to take back.
func (s *Stage) CanUndo() bool { return len(s.past) > 0 }

// CanRedo reports whether there is an Undo to take back.
func (s *Stage) CanRedo() bool { return len(s.future) > 0 }

// Undo needs CanUndo.
func (s *Stage) Undo() (*Stage, error) {
	last := len(s.past) - 1
	next, err := s.restore(s.past[last])
	if err == nil {
		next.past = s.past[:last]
		next.future = append(slices.Clip(s.future), s.Steps)
	}
	return next, err
}

// Redo needs CanRedo.
func (s *Stage) Redo() (*Stage, error) {
	last := len(s.future) - 1
	next, err := s.restore(s.future[last])
	if err == nil {
		next.past = append(slices.Clip(s.past), s.Steps)
		next.future = s.future[:last]
	}
	return next, err
}

// restore applies steps that are known to fit Base, in one pass.
func (s *Stage) restore(steps []Step) (*Stage, error) {
	working, err := s.apply(s.Base, (&Stage{Steps: steps}).Ops())
	if err != nil {
		return nil, err
	}
	return s.with(steps, working), nil
}

// apply returns state itself if ops make nothing of it.
func (s *Stage) apply(state *statefile.State, ops []op.Op) (*statefile.State, error) {
	if len(ops) == 0 {
		return state, nil
	}
	draft, err := s.draftOf(state)
	if err != nil {
		return nil, err
	}
	if err := draft.Apply(ops...); err != nil || !draft.Editor.Changed() {
		return state, err
	}
	data, err := draft.Editor.Bytes()
	if err != nil {
		return nil, err
	}
	return s.Base.Reparse(data)
}

func (s *Stage) with(steps []Step, working *statefile.State) *Stage {
	next := *s
	next.Steps = steps
	next.Working = working
	next.Changes = &diff.Result{}
	if working != s.Base {
		next.Changes = diff.Compare(s.Base, working)
	}
	return &next
}

// following makes s undo to earlier.
func (s *Stage) following(earlier *Stage) *Stage {
	s.past = append(slices.Clip(earlier.past), earlier.Steps)
	s.future = nil
	return s
}
