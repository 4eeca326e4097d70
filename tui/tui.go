// Package tui browses a state in a terminal, and stages edits until they are verified and committed.
package tui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/planreport"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/app"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
)

// Options say which state to open. The zero value opens that of the current directory.
type Options struct {
	Dir       string   // the root module
	State     string   // a file, a root module's directory, a URL, or "-" for Input
	Workspace string   // "" is TF_WORKSPACE, then the directory's own
	Terraform string   // the binary; "" finds Terraform or OpenTofu
	Vars      []string // NAME=VALUE
	VarFiles  []string

	// States are patterns that name a set of states, to pick from in place of State.
	States []string
	// Shard, as "I/N", keeps one part of that set.
	Shard string

	ReadOnly, ShowSensitive, NoColor bool
	// Version is the calling program's, for whoever meets its lock.
	Version string

	// Input and Output must be a terminal. They default to standard input and output.
	Input  io.Reader
	Output io.Writer
}

// Result is what a run left behind.
type Result struct {
	// Transactions are the IDs of those committed, oldest first.
	Transactions []string
	// Discarded counts the staged edits that were not committed.
	Discarded int
}

// ErrNoTerminal refuses to start without a terminal to draw on and read keys from.
var ErrNoTerminal = errors.New("the TUI needs a terminal")

// Run returns when the user quits or ctx ends, with the terminal restored and no lock held.
// The Result is valid even with an error, whose text holds no secret.
func Run(ctx context.Context, opts Options) (Result, error) {
	if opts.Input == nil {
		opts.Input = os.Stdin
	}
	if opts.Output == nil {
		opts.Output = os.Stdout
	}
	keys := opts.Input
	if opts.State == "-" && termtext.IsTerminal(opts.Output) {
		if terminal, _, err := tea.OpenTTY(); err == nil {
			defer terminal.Close()
			keys = terminal
		}
	}
	if !termtext.IsTerminal(keys) || !termtext.IsTerminal(opts.Output) || os.Getenv("TERM") == "dumb" {
		return Result{}, ErrNoTerminal
	}
	sess, err := newSession(opts)
	if err != nil {
		return Result{}, err
	}
	defer sess.Close()
	start, err := open(ctx, sess)
	if err != nil {
		return Result{}, scrubbed{err, sess.Describe(ctx, err)}
	}
	program := []tea.ProgramOption{tea.WithInput(keys), tea.WithOutput(opts.Output)}
	if opts.NoColor || os.Getenv("NO_COLOR") != "" {
		program = append(program, tea.WithColorProfile(colorprofile.ASCII))
	}
	isVersion := start.Stage != nil && start.Stage.Target.Version != ""
	readOnly := opts.ReadOnly || opts.State == "-" || isVersion
	outcome, err := app.Run(ctx, start, app.Options{ReadOnly: readOnly, Program: program})
	for _, path := range outcome.Kept {
		fmt.Fprintf(opts.Output, "Your text is kept in %s. It may hold secrets; delete it when you are done.\n", termtext.Line(path))
	}
	return Result{Transactions: outcome.Transactions, Discarded: outcome.Discarded}, err
}

func newSession(opts Options) (*session.Session, error) {
	if len(opts.States) > 0 && opts.State != "" {
		return nil, errors.New("name either one state or a set of them")
	}
	var shard stateset.Shard
	if opts.Shard != "" {
		if len(opts.States) == 0 {
			return nil, errors.New("a shard needs a set of states")
		}
		if err := shard.Set(opts.Shard); err != nil {
			return nil, err
		}
	}
	// Only the listing of a set tells its progress here. All later work is done by forks.
	listener := session.Listener{Progress: func(e tfrun.Event) {
		if e.Phase == tfrun.PhaseLocate {
			fmt.Fprint(opts.Output, planreport.Event(e), ansi.EraseLineRight, "\r")
		} else {
			fmt.Fprint(opts.Output, ansi.EraseLineRight)
		}
	}}
	return session.New(session.Options{
		Frontend: hint.Offering{hint.RootDir, hint.State, hint.Workspace, hint.Terraform, hint.Var, hint.VarFile, hint.ShowSensitive},
		Dir:      opts.Dir, State: opts.State, Workspace: opts.Workspace, Terraform: opts.Terraform, Vars: opts.Vars, VarFiles: opts.VarFiles,
		States: opts.States, Shard: shard, ShowSensitive: opts.ShowSensitive, Version: opts.Version, Stdin: opts.Input,
	}, listener), nil
}

// open reads the one state, or lists the set without reading any.
func open(ctx context.Context, sess *session.Session) (app.Start, error) {
	if sess.NamesSet() {
		set, err := sess.FindSet(ctx)
		if err == nil && len(set.Members) == 0 {
			err = errors.New("no state of the set falls in that shard")
		}
		return app.Start{Session: sess.Fork(session.Listener{}), Set: set}, err
	}
	target, err := sess.Target(ctx)
	if err != nil {
		return app.Start{}, err
	}
	origin := sess.Fork(session.Listener{})
	opened, err := stage.Open(ctx, origin, target)
	return app.Start{Session: origin, Stage: opened}, err
}

type scrubbed struct {
	cause error
	text  string
}

func (e scrubbed) Error() string { return e.text }
func (e scrubbed) Unwrap() error { return e.cause }
