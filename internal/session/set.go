package session

import (
	"context"
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// NamesSet reports whether the Options name a set of states.
func (s *Session) NamesSet() bool { return len(s.States) > 0 }

// FindSet lists the states that the Options name, or those of their shard.
func (s *Session) FindSet(ctx context.Context) (stateset.Set, error) {
	set, err := s.FindStates(ctx, s.States, s.Workspace)
	return s.Shard.Of(set), err
}

// FindStates lists the states that some patterns name. workspace, unless it is "", keeps root modules to that one.
func (s *Session) FindStates(ctx context.Context, patterns []string, workspace string) (stateset.Set, error) {
	progress := s.slowProgress(tfrun.PhaseLocate)
	defer progress.end()
	return stateset.Find(ctx, patterns, s.LocateOptions(ctx, locate.Options{Workspace: workspace}), func(done, total int) {
		progress.reached(done, total, "")
	})
}

// ForMember returns a Fork whose Options name one state of a set, so that its commands to paste do too.
// Its warnings name that state. The caller must Close it.
func (s *Session) ForMember(m stateset.Member) *Session {
	fork := s.Fork(Listener{Warning: func(text string) { s.Warnf("%s: %s", m.Name(), text) }})
	fork.relative = nil
	fork.States = nil
	fork.Shard = stateset.Shard{}
	fork.State = m.State
	fork.Workspace = m.Target.Workspace
	if m.Target.URL != "" {
		fork.State = m.Target.URL
	}
	return fork
}

// ReadMember is ReadState for a member of a set. Its errors leave it to the caller to name the state.
func (s *Session) ReadMember(ctx context.Context, m stateset.Member) (*statefile.State, error) {
	data, err := m.Read(ctx)
	if err != nil {
		return nil, err
	}
	state, err := s.Parse(data)
	if err != nil {
		return nil, err
	}
	s.Protect(m.Target, state)
	return state, nil
}

// Problem is a state of a set on which the work could not be done.
type Problem struct {
	State string `json:"state"`
	// Message holds no secret.
	Message string `json:"message"`
}

// Coverage says how much of a set was reached.
type Coverage struct {
	// States counts those on which the work was done.
	States int `json:"states"`
	// Unapplied counts the root modules and workspaces that have no state.
	Unapplied int `json:"unapplied"`
	// Uninitialised counts those of States that were read where their backend blocks say.
	Uninitialised int `json:"uninitialised"`
	// AsInitialised counts those whose place init was given by -backend-config, so that their root modules may have other states.
	AsInitialised int `json:"as_initialised"`
	// PassedOver counts the files that are backups or no states.
	PassedOver int       `json:"passed_over"`
	Problems   []Problem `json:"problems"`

	// stateless names those of Unapplied that one would expect to have a state.
	stateless []string
}

const mostNamed = 5

// Summary is a sentence that starts with done, such as "Searched".
func (c Coverage) Summary(done string) string {
	parts := []string{done + " " + termtext.Count(c.States, "state")}
	if len(c.Problems) > 0 {
		parts[0] = fmt.Sprintf("%s %d of %s", done, c.States, termtext.Count(c.States+len(c.Problems), "state"))
	}
	if c.Uninitialised > 0 {
		parts = append(parts, fmt.Sprintf("%d found from the backend settings alone, without init", c.Uninitialised))
	}
	return strings.Join(append(parts, c.Others()...), "; ") + "."
}

// Others counts what the patterns matched beside states, in parts of a sentence.
func (c Coverage) Others() (parts []string) {
	if c.AsInitialised > 0 {
		parts = append(parts, fmt.Sprintf("%d as last initialised with -backend-config", c.AsInitialised))
	}
	if c.Unapplied > 0 {
		part := termtext.Count(c.Unapplied, "workspace") + " with no state"
		if len(c.stateless) > 0 {
			part += ": " + termtext.Line(termtext.Some(c.stateless, mostNamed))
		}
		parts = append(parts, part)
	}
	if c.PassedOver > 0 {
		parts = append(parts, termtext.Count(c.PassedOver, "other file")+" passed over")
	}
	return parts
}

// Err is an *IncompleteError unless the whole set was reached.
func (c Coverage) Err() error {
	if len(c.Problems) == 0 {
		return nil
	}
	return &IncompleteError{c.Problems}
}

// IncompleteError means that some states of a set were not reached. It names them all.
type IncompleteError struct{ Problems []Problem }

func (e *IncompleteError) Error() string {
	var text strings.Builder
	fmt.Fprintf(&text, "the result is incomplete, since it lacks %s:", termtext.Count(len(e.Problems), "state"))
	for _, problem := range e.Problems {
		fmt.Fprintf(&text, "\n  %s: %s", problem.State, strings.ReplaceAll(problem.Message, "\n", "\n    "))
	}
	return text.String()
}
