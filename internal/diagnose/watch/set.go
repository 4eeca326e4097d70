package watch

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
)

var (
	errNoModule      = errors.New("no root module of the set uses this state, so it cannot be planned. Add its root module with --states, or narrow the pattern")
	errUninitialised = errors.New("it is not initialised, so it cannot be planned. Run `terraform init` there")
)

// CheckSet plans each state of a set, atOnce at a time, and gives take the results in order. A state that cannot be
// planned has a Result too, and is among the Coverage's Problems.
func (c Checker) CheckSet(ctx context.Context, sess *session.Session, set stateset.Set, atOnce int, take func(stateset.Member, Result) error) (session.Coverage, error) {
	var turns stateset.Turns
	var unplanned []session.Problem
	coverage, err := session.Visit(ctx, sess, set, session.Visitor[Result]{
		AtOnce: atOnce,
		Work: func(ctx context.Context, sess *session.Session, m stateset.Member) (Result, error) {
			if err := passOver(ctx, sess, m); err != nil {
				return Result{}, err
			}
			m.Target = sess.WithOwner(ctx, m.Target)
			defer turns.Wait(m)()
			result := c.Check(ctx, sess, func(context.Context) (locate.Target, error) { return m.Target, whyUnplannable(m.Target) })
			if result.Verdict != nil {
				result.Verdict.Plan = nil // Many results may wait for a slow one.
			}
			return result, nil
		},
		Take: func(m stateset.Member, result Result) error {
			if result.Status == Failed || result.Status == Busy {
				unplanned = append(unplanned, session.Problem{State: m.Name(), Message: result.Message})
			}
			return take(m, result)
		},
	})
	coverage.States -= len(unplanned)
	coverage.Uninitialised = 0 // Those are among the unplanned.
	coverage.Problems = append(coverage.Problems, unplanned...)
	if err != nil {
		return coverage, err
	}
	for _, m := range set.Members {
		if m.Err == nil {
			continue
		}
		if err := take(m, Result{Status: Failed, Message: sess.Describe(ctx, m.Err)}); err != nil {
			return coverage, err
		}
	}
	return coverage, nil
}

// passOver returns the error that shows a member to be another file, or a default workspace that was never used.
// Any other root module without a state may have lost it, which its check says.
func passOver(ctx context.Context, sess *session.Session, m stateset.Member) error {
	if m.Target.RootDir != "" && !m.MayBeUnused() {
		return nil
	}
	_, err := sess.ReadMember(ctx, m)
	isUnused := m.MayBeUnused() && errors.Is(err, backend.ErrNoState)
	if isUnused || stateset.IsOtherFile(m, err) {
		return err
	}
	return nil
}

func whyUnplannable(target locate.Target) error {
	switch {
	case target.RootDir == "" && target.Stale != nil:
		return target.Stale
	case target.RootDir == "":
		return errNoModule
	case target.Presumed:
		return errUninitialised
	}
	return nil
}

// Watchable returns the members that a Loop should check.
func Watchable(ctx context.Context, sess *session.Session, set stateset.Set) (members []stateset.Member, err error) {
	_, err = session.Visit(ctx, sess, set, session.Visitor[locate.Target]{
		Work: func(ctx context.Context, sess *session.Session, m stateset.Member) (locate.Target, error) {
			return sess.WithOwner(ctx, m.Target), passOver(ctx, sess, m)
		},
		Take: func(m stateset.Member, target locate.Target) error {
			m.Target = target
			members = append(members, m)
			return nil
		},
	})
	for _, m := range set.Members {
		if m.Err != nil {
			members = append(members, m)
		}
	}
	return members, err
}

// Relocate finds a member's state anew, since its configuration and credentials change while it is watched.
func Relocate(ctx context.Context, sess *session.Session, m stateset.Member) (locate.Target, error) {
	switch {
	case m.Err != nil:
		return locate.Target{}, fmt.Errorf("%w\nOnce that is put right, start the watch again", m.Err)
	case m.Target.RootDir == "":
		return locate.Target{}, whyUnplannable(m.Target)
	}
	return sess.Locate(ctx, locate.Options{State: m.Target.RootDir, Workspace: m.Target.Workspace})
}
