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

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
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
	opened, warnings, err := open(ctx, opts)
	if err != nil {
		return Result{}, err
	}
	program := []tea.ProgramOption{tea.WithInput(keys), tea.WithOutput(opts.Output)}
	if opts.NoColor || os.Getenv("NO_COLOR") != "" {
		program = append(program, tea.WithColorProfile(colorprofile.ASCII))
	}
	readOnly := opts.ReadOnly || opts.State == "-" || opened.Target.Version != ""
	outcome, err := app.Run(ctx, opened, app.Options{ReadOnly: readOnly, Warnings: warnings, Program: program})
	for _, path := range outcome.Kept {
		fmt.Fprintf(opts.Output, "Your text is kept in %s. It may hold secrets; delete it when you are done.\n", termtext.Line(path))
	}
	return Result{Transactions: outcome.Transactions, Discarded: outcome.Discarded}, err
}

func open(ctx context.Context, opts Options) (opened *stage.Stage, warnings []string, err error) {
	sess := session.New(session.Options{
		Frontend: hint.Offering{hint.RootDir, hint.State, hint.Workspace, hint.Terraform, hint.Var, hint.VarFile, hint.ShowSensitive},
		Dir:      opts.Dir, State: opts.State, Workspace: opts.Workspace, Terraform: opts.Terraform, Vars: opts.Vars, VarFiles: opts.VarFiles,
		ShowSensitive: opts.ShowSensitive, Version: opts.Version, Stdin: opts.Input,
	}, session.Listener{})
	target, err := sess.Target(ctx)
	if err == nil {
		opened, err = stage.Open(ctx, sess, target)
	}
	if err != nil {
		return nil, nil, scrubbed{err, sess.Describe(ctx, err)}
	}
	return opened, target.Warnings, nil
}

type scrubbed struct {
	cause error
	text  string
}

func (e scrubbed) Error() string { return e.text }
func (e scrubbed) Unwrap() error { return e.cause }
