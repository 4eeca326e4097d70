// Package cli is tfsurgeon's command line: flags in, one call, render out.
//
// A command is a function from a *factory to a *cobra.Command, listed in commands.go,
// or an edit in the table of package verb. It prints results to f.out, or under --json hands them to
// f.result, and returns errors for Run to report.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/interrupt"
	"github.com/tfsurgeon/tfsurgeon/internal/base/scratchdir"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// Main runs the process's own command line, and returns its exit code.
func Main(version string) int {
	ctx, stop := interrupt.UntilSignal(context.Background())
	defer stop()
	// A closed pipe must not end it in the middle of a transaction.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	// The shell's name for the current directory may lead through a link, and filepath.Abs would take ".." from that.
	if dir, err := tffile.WorkingDir("."); err == nil {
		_ = os.Setenv("PWD", dir)
	}
	return Run(ctx, version, os.Args[1:], Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})
}

// Run runs one command line, and returns its exit code.
func Run(ctx context.Context, version string, args []string, streams Streams) int {
	f := newFactory(version, streams)
	defer f.Close()
	f.args = args
	root := newRootCommand(f)
	root.SetIn(streams.In)
	root.SetOut(f.out)
	root.SetErr(streams.Err)

	args, flags := respell(root, args)
	f.respelled = args
	root.SetArgs(append([]string{}, args...)) // cobra takes nil for os.Args
	f.completing = len(args) > 0 && isCompletionRequest(args[0])
	started := false
	onStart(root, func(cmd *cobra.Command) error {
		started = true
		f.command = cmd
		if err := scratchdir.Sweep(); err != nil {
			f.Warnf("the scratch copy of an interrupted command, which may hold secrets, could not be removed: %v", err)
		}
		f.writes = cmd.Flags().Lookup("verify") != nil
		return refuseMask(args)
	})

	cmd, err := root.ExecuteContextC(ctx)
	f.progress.Stop()
	if err != nil && !started {
		err = cmdline.Errorf("%s", err)
		f.flags.json = f.flags.json || slices.Contains(flags, "--json")
		f.flags.noColor = f.flags.noColor || slices.Contains(flags, "--no-color")
	}
	if started {
		f.noticeUnfinished()
	}
	return f.finish(ctx, cmd, err, started)
}

// onStart has every command call hook once its command line has been accepted.
func onStart(cmd *cobra.Command, hook func(*cobra.Command) error) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			if err := hook(cmd); err != nil {
				return err
			}
			return run(cmd, args)
		}
	}
	for _, sub := range cmd.Commands() {
		onStart(sub, hook)
	}
}

// finish reports how the command ended.
func (f *factory) finish(ctx context.Context, cmd *cobra.Command, err error, started bool) int {
	code := exitCode(err)
	failure := (*errorDocument)(nil)
	if err = besideFindings(err); err != nil {
		code = exitCode(err)
		failure = &errorDocument{Message: f.report(ctx, err), ExitCode: code}
		fmt.Fprintf(f.errOut, "%s %s\n", f.errStyle().Red("Error:"), termtext.Text(failure.Message))
		if is[*cmdline.UsageError](err) {
			if cmd.HasParent() {
				fmt.Fprintf(f.errOut, "Usage: %s\n", cmd.UseLine())
			}
			fmt.Fprintf(f.errOut, "See '%s --help'.\n", cmd.CommandPath())
		}
	}
	if f.flags.json && (failure != nil || f.document != nil || (started && cmd.HasParent())) {
		_ = termtext.JSON(f.out, envelope(f.document, failure)) // f.out keeps the error
	}
	if f.out.err != nil && failure == nil {
		fmt.Fprintf(f.errOut, "Error: the output is incomplete: %v\n", f.out.err)
		return exitError
	}
	return code
}
