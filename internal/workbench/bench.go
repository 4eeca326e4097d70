// Package workbench is what the command line and the TUI share: finding and reading
// states, keeping their secrets, running Terraform, and the steps of a write.
package workbench

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Options are the user's choices of state and Terraform, as the global flags give them.
type Options struct {
	Dir, State, Workspace, Terraform string
	Vars, VarFiles                   []string
	ShowSensitive                    bool
	Version                          string // of tfsurgeon
	// InUnit keeps new blocks beside a unit's terragrunt.hcl, and out of its source.
	InUnit bool
	// Stdin is read for the state "-".
	Stdin io.Reader
}

// Listener is told what happens on the way. Either function may be nil.
type Listener struct {
	Warning  func(text string)
	Progress func(tfrun.Event)
}

// Bench serves one piece of work. It makes nothing until asked, and keeps each state that it
// reads and each plan that it makes, so whatever lasts long takes a Fork for each task.
// It is safe for concurrent use while its Options stay as they are.
type Bench struct {
	Options
	// Written is how much its transactions have written.
	Written txn.Tally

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

// New returns a Bench, which the caller must Close.
func New(opts Options, listener Listener) *Bench {
	return &Bench{Options: opts, listener: listener, runners: map[place]*tfrun.Runner{}}
}

// Fork returns a Bench with b's options, credentials and concealed values, and none of its plans.
func (b *Bench) Fork(listener Listener) *Bench {
	b.mu.Lock()
	defer b.mu.Unlock()
	fork := New(b.Options, listener)
	fork.relative = b.relative
	for _, value := range b.given {
		fork.AddSecret(value)
	}
	for _, value := range b.concealed {
		fork.Conceal(value)
	}
	return fork
}

// Borrow makes b use the scratch copies of owner, which alone closes them. The two must not work at once.
func (b *Bench) Borrow(owner *Bench) { b.runners = owner.runners }

// Close removes the scratch copies.
func (b *Bench) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for key, runner := range b.runners {
		if err := runner.Close(); err != nil {
			b.Warnf("the scratch copy could not be removed: %v", err)
		}
		delete(b.runners, key)
	}
	for _, closer := range b.closers {
		if err := closer.Close(); err != nil {
			b.Warnf("%v", err)
		}
	}
	b.closers = nil
}

func (b *Bench) closeLater(closer io.Closer) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closers = append(b.closers, closer)
}

// Warnf gives the user a notice. Pass Terraform's text through Scrub first.
func (b *Bench) Warnf(format string, args ...any) {
	if b.listener.Warning != nil {
		b.listener.Warning(fmt.Sprintf(format, args...))
	}
}

// Journal opens the record of transactions.
func (b *Bench) Journal() (*journal.Journal, error) {
	home, err := journal.Home()
	if err != nil {
		return nil, err
	}
	return journal.Open(home), nil
}

// Root describes target's root module. For a bare state that is the working directory.
func (b *Bench) Root(target locate.Target) tfrun.Root {
	home, _ := journal.Home() // without one, schemas are not cached
	return tfrun.Root{
		Dir: cmp.Or(target.RootDir, b.Dir, "."), Workspace: target.Workspace, Binary: b.Terraform,
		Vars: b.Vars, VarFiles: b.VarFiles, Home: home, Progress: b.listener.Progress,
		Unit: target.Unit, InUnit: b.InUnit,
	}
}

// Runner returns the Runner for target's root module.
func (b *Bench) Runner(target locate.Target) *tfrun.Runner {
	b.mu.Lock()
	defer b.mu.Unlock()
	root := b.Root(target)
	key := place{root.Dir, root.Workspace}
	if b.runners[key] == nil {
		b.runners[key] = tfrun.New(root)
	}
	return b.runners[key]
}

// Secrets returns the masking policy for target's objects.
func (b *Bench) Secrets(target locate.Target) secret.Policy {
	return secret.Policy{Reveal: b.ShowSensitive, Schema: b.maskingSchemas(target), Marked: &b.marked}
}

// Protect keeps a state's secrets out of errors. ReadState does so itself.
func (b *Bench) Protect(target locate.Target, state *statefile.State) {
	b.Mark(state)
	b.scrubber.AddState(b.Secrets(target), state)
}

// Mark has Secrets mask every copy of what a state marks sensitive.
func (b *Bench) Mark(state *statefile.State) {
	b.marked.Add(state)
	b.recallOldSecrets(state)
}

// AddSecret keeps a value, such as a credential, out of errors.
func (b *Bench) AddSecret(value string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !slices.Contains(b.given, value) {
		b.given = append(b.given, value)
		b.scrubber.Add(value)
	}
}

// HoldsSecret reports whether text contains a known secret, even one that may be shown.
func (b *Bench) HoldsSecret(text string) bool { return b.scrubber.Text(text) != text }

// Scrub removes the secrets of protected states, and of Vars, from free text.
func (b *Bench) Scrub(text string) string {
	if b.ShowSensitive {
		return text
	}
	for _, assignment := range b.Vars {
		if name, value, _ := strings.Cut(assignment, "="); secret.Name(name) {
			b.AddSecret(value)
		}
	}
	return b.scrubber.Text(text)
}

// InputPath resolves a path that the user typed against Dir.
func (b *Bench) InputPath(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(b.Dir, path)
}

// ShortPath shortens a path below the current directory, and leaves anything else alone.
func (b *Bench) ShortPath(path string) string {
	if dir, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}

// ShortPaths is ShortPath for each path in a message.
func (b *Bench) ShortPaths(text string) string {
	dir, err := os.Getwd()
	if err != nil {
		return text
	}
	return strings.ReplaceAll(" "+text, " "+dir+string(filepath.Separator), " ")[1:]
}
