// Package session holds what one command, or one task of the TUI, needs throughout: the user's options,
// the states that it has read, their secrets, and its Terraform runners.
package session

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Options are the user's choices of state and Terraform, as the global flags give them.
type Options struct {
	Dir, State, Workspace, Terraform string
	Vars, VarFiles                   []string
	ShowSensitive                    bool
	Version                          string // of tfsurgeon
	// States are patterns that name a set of states in place of one, and Shard is the part of it to work on.
	States []string
	Shard  stateset.Shard
	// InUnit keeps new blocks beside a unit's terragrunt.hcl, and out of its source.
	InUnit bool
	// Frontend spells the hints of errors and reports. Without one, those that name a setting are left out.
	Frontend hint.Frontend
	// Stdin is read for the state "-".
	Stdin io.Reader
}

// Listener is told what happens on the way. Either function may be nil.
type Listener struct {
	Warning  func(text string)
	Progress func(tfrun.Event)
}

// Session serves one piece of work. It makes nothing until asked, and keeps each state that it
// reads and each plan that it makes, so whatever lasts long takes a Fork for each task.
// It is safe for concurrent use while its Options stay as they are.
type Session struct {
	Options
	// Written is how much its transactions have written.
	Written journal.Tally

	listener Listener

	scrubber secret.Scrubber
	marked   secret.Marked
	// recalled holds the lineages whose old secrets are marked, and withoutSchema the providers that gave none.
	recalled, withoutSchema sync.Map

	mu        sync.Mutex
	given     []string // secrets that no state holds
	concealed []string // secrets that no state gives away
	runners   map[place]*tfrun.Runner
	closers   []io.Closer
	// relative speeds up reading other states, which are mostly versions of it.
	relative *statefile.State
}

type place struct{ dir, workspace string }

// New returns a Session, which the caller must Close.
func New(opts Options, listener Listener) *Session {
	return &Session{Options: opts, listener: listener, runners: map[place]*tfrun.Runner{}}
}

// Fork returns a Session with the same options, credentials and concealed values, and none of its plans.
func (s *Session) Fork(listener Listener) *Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	fork := New(s.Options, listener)
	fork.relative = s.relative
	for _, value := range s.given {
		fork.AddSecret(value)
	}
	for _, value := range s.concealed {
		fork.Conceal(value)
	}
	return fork
}

// Borrow makes s use the scratch copies of owner, which alone closes them. The two must not work at once.
func (s *Session) Borrow(owner *Session) { s.runners = owner.runners }

// Close removes the scratch copies.
func (s *Session) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, runner := range s.runners {
		if err := runner.Close(); err != nil {
			s.Warnf("the scratch copy could not be removed: %v", err)
		}
		delete(s.runners, key)
	}
	for _, closer := range s.closers {
		if err := closer.Close(); err != nil {
			s.Warnf("%v", err)
		}
	}
	s.closers = nil
}

func (s *Session) closeLater(closer io.Closer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closers = append(s.closers, closer)
}

// Warnf gives the user a notice. Pass Terraform's text through Scrub first.
func (s *Session) Warnf(format string, args ...any) {
	if s.listener.Warning != nil {
		s.listener.Warning(fmt.Sprintf(format, args...))
	}
}

// Journal opens the record of transactions.
func (s *Session) Journal() (*journal.Journal, error) {
	home, err := journal.Home()
	if err != nil {
		return nil, err
	}
	return journal.Open(home), nil
}

// Root describes target's root module. For a bare state that is the working directory.
func (s *Session) Root(target locate.Target) tfrun.Root {
	home, _ := journal.Home() // without one, schemas are not cached
	return tfrun.Root{
		Dir: cmp.Or(target.RootDir, s.Dir, "."), Workspace: target.Workspace, Binary: cmp.Or(target.SplitTool, s.Terraform),
		Vars: s.Vars, VarFiles: s.VarFiles, Home: home, Progress: s.listener.Progress,
		Unit: target.Unit, InUnit: s.InUnit, SplitFrom: target.SplitFrom, Remote: target.RunVariables(),
	}
}

// Runner returns the Runner for target's root module.
func (s *Session) Runner(target locate.Target) *tfrun.Runner {
	s.mu.Lock()
	defer s.mu.Unlock()
	root := s.Root(target)
	key := place{root.Dir, root.Workspace}
	if s.runners[key] == nil {
		s.runners[key] = tfrun.New(root)
	}
	return s.runners[key]
}

// Secrets returns the masking policy for target's objects.
func (s *Session) Secrets(target locate.Target) secret.Policy {
	return secret.Policy{Reveal: s.ShowSensitive, Schema: s.maskingSchemas(target), Marked: &s.marked}
}

// Protect keeps a state's secrets out of errors. ReadState does so itself.
func (s *Session) Protect(target locate.Target, state *statefile.State) {
	s.Mark(state)
	s.scrubber.AddState(s.Secrets(target), state)
}

// Mark has Secrets mask every copy of what a state marks sensitive.
func (s *Session) Mark(state *statefile.State) {
	s.marked.Add(state)
	s.recallOldSecrets(state)
}

// AddSecret keeps a value, such as a credential, out of errors.
func (s *Session) AddSecret(value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.given, value) {
		s.given = append(s.given, value)
		s.scrubber.Add(value)
	}
}

// HoldsSecret reports whether text contains a known secret, even one that may be shown.
func (s *Session) HoldsSecret(text string) bool { return s.scrubber.Text(text) != text }

// Scrub removes the secrets of protected states, and of Vars, from free text.
func (s *Session) Scrub(text string) string {
	if s.ShowSensitive {
		return text
	}
	for _, assignment := range s.Vars {
		if name, value, _ := strings.Cut(assignment, "="); secret.Name(name) {
			s.AddSecret(value)
		}
	}
	return s.scrubber.Text(text)
}

// InputPath resolves a path that the user typed against Dir.
func (s *Session) InputPath(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.Dir, path)
}

// ShortPath shortens a path below the current directory, and leaves anything else alone.
func (s *Session) ShortPath(path string) string {
	if dir, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}

// ShortPaths is ShortPath for each path in a message.
func (s *Session) ShortPaths(text string) string {
	dir, err := os.Getwd()
	if err != nil {
		return text
	}
	return strings.ReplaceAll(" "+text, " "+dir+string(filepath.Separator), " ")[1:]
}
