// Package stage holds a state as it was read, and the edits that wait to be committed to it. It knows nothing of terminals.
package stage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Stage never changes: each method returns another, and can take a second on a large state.
type Stage struct {
	// Session knows Base's secrets. Fork it for any work that plans.
	Session *session.Session
	Target  locate.Target
	Secrets secret.Policy

	// Stored is what was read, or nil if there is no state yet.
	Stored []byte
	// Base is never nil. If Damage is set, it is as much as could be made of Stored.
	Base   *statefile.State
	Damage error

	// Working is Base after the Steps that have no Conflict, and Changes leads from one to the other.
	Steps   []Step
	Working *statefile.State
	Changes *diff.Result

	origin       *session.Session // has read nothing, so its forks keep no earlier state in memory
	past, future [][]Step
}

// Step is one edit as the user made it.
type Step struct {
	// Label says what it does, with no secret and no control character.
	Label string
	Ops   []op.Op
	// Secret, unless it is "", is a value in Ops that must show nowhere.
	Secret string
	// Unmarked is set by Add if the step leaves a secret that only this run knows to mask.
	Unmarked bool
	// Conflict, unless it is "", says why the step is set aside since the state changed.
	Conflict string

	// met is what the step found in the objects that it changed.
	met footprint
	// lineage is that of the state that it was staged or kept on.
	lineage string
}

// Open reads a state without a lock. Damage is no error.
func Open(ctx context.Context, origin *session.Session, target locate.Target) (*Stage, error) {
	stored, damage, err := read(ctx, target)
	if err != nil {
		return nil, err
	}
	return newStage(origin, target, stored, damage), nil
}

// read also returns bytes that the backend distrusts, as damage.
func read(ctx context.Context, target locate.Target) (stored []byte, damage, err error) {
	stored, err = target.Store.Read(ctx)
	if distrusted, ok := errors.AsType[interface {
		error
		Object() []byte
	}](err); ok {
		return distrusted.Object(), err, nil
	}
	switch {
	case !errors.Is(err, backend.ErrNoState):
		return stored, nil, err
	case target.MustExist:
		return nil, nil, session.NoStateAt(target)
	}
	return nil, nil, nil
}

func newStage(origin *session.Session, target locate.Target, stored []byte, damage error) *Stage {
	s := &Stage{Session: origin.Fork(session.Listener{}), Target: target, Stored: stored, Damage: damage, Changes: &diff.Result{}, origin: origin}
	if stored != nil {
		var err error
		if s.Base, err = s.Session.Parse(stored); err != nil {
			s.Base = doctor.Examine(stored).State
			s.Damage = errors.Join(damage, err)
		}
	}
	if s.Base == nil {
		s.Base = statefile.New()
	}
	s.Session.Protect(target, s.Base)
	s.Working = s.Base
	s.Secrets = s.Session.Secrets(target)
	return s
}

// Switch opens another workspace of the same backend, and leaves the Steps behind.
func (s *Stage) Switch(ctx context.Context, workspace string) (*Stage, error) {
	origin := s.origin.Fork(session.Listener{})
	origin.Workspace = workspace
	target, err := origin.Target(ctx)
	if err != nil {
		return nil, err
	}
	return Open(ctx, origin, target)
}

// Retired reports that the Damage is only the notice which a migration left in the state's place.
func (s *Stage) Retired() bool {
	unreadable, ok := errors.AsType[*statefile.ParseError](s.Damage)
	return ok && unreadable.Problem == statefile.Retired
}

// Fork returns a Session for one piece of work, whose hints may also name settings. The caller must Close it.
func (s *Stage) Fork(listener session.Listener, settings ...hint.Setting) *session.Session {
	fork := s.Session.Fork(listener)
	offered, _ := fork.Frontend.(hint.Offering)
	fork.Frontend = slices.Concat(offered, settings)
	return fork
}

// Spent returns s without its Steps, once they are committed, so that they cannot be replayed. Reload it next.
func (s *Stage) Spent() *Stage {
	spent := *s
	spent.Steps = nil
	spent.Changes = &diff.Result{}
	spent.past = nil
	spent.future = nil
	return &spent
}

// Reload reads the state again, and replays the Steps on it. It returns s itself if nothing has changed.
func (s *Stage) Reload(ctx context.Context) (*Stage, error) {
	stored, damage, err := read(ctx, s.Target)
	if err != nil {
		return nil, err
	}
	if bytes.Equal(stored, s.Stored) && damage == nil && s.Damage == nil && (len(s.Steps) > 0 || s.Working == s.Base) {
		return s, nil
	}
	return newStage(s.origin, s.Target, stored, damage).replay(s.Steps), nil
}

// Draft starts edits of Working that leave no trace, as for a preview.
func (s *Stage) Draft() (*op.Draft, error) { return s.draftOf(s.Working) }

// DraftOfBase is Draft without the Steps.
func (s *Stage) DraftOfBase() (*op.Draft, error) { return s.draftOf(s.Base) }

func (s *Stage) draftOf(state *statefile.State) (*op.Draft, error) {
	if s.Damage != nil {
		return nil, fmt.Errorf("the state must be repaired before it is edited: %w", s.Damage)
	}
	editor, err := state.Edit()
	return &op.Draft{Editor: editor, Secrets: s.Secrets}, err
}

// Ops are those of all the Steps that have no Conflict.
func (s *Stage) Ops() (ops []op.Op) {
	for _, step := range s.Steps {
		if step.Conflict == "" {
			ops = append(ops, step.Ops...)
		}
	}
	return ops
}

// Conflicts counts the Steps that are set aside.
func (s *Stage) Conflicts() int {
	return len(slices.DeleteFunc(slices.Clone(s.Steps), func(step Step) bool { return step.Conflict == "" }))
}
