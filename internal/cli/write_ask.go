package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/render"
)

const nothingWritten = "Nothing was written."

// canAsk reports whether a person is there to answer.
func (f *factory) canAsk() bool { return render.IsTerminal(f.in) && render.IsTerminal(f.errOut) }

// ask reads one line from the terminal, in lower case.
func (f *factory) ask(ctx context.Context, question string) (string, error) {
	f.progress.Stop()
	fmt.Fprint(f.errOut, f.errStyle().Bold(question), " ")
	// A terminal hands over one line for each read.
	line := make([]byte, 4096)
	n, err := f.stdin(ctx).Read(line)
	if err != nil {
		fmt.Fprintln(f.errOut)
		if !errors.Is(err, io.EOF) {
			return "", err
		}
	}
	return strings.ToLower(strings.TrimSpace(string(line[:n]))), nil
}

// confirm asks a question whose answer is no unless it is plainly yes.
func (f *factory) confirm(ctx context.Context, question string) (bool, error) {
	answer, err := f.ask(ctx, question+" [y/N]")
	return answer == "y" || answer == "yes", err
}

// approve settles "write this?". Only a dry run is told no without an error.
func (f *factory) approve(ctx context.Context, flags *writeFlags) (bool, error) {
	switch {
	case flags.dryRun:
		fmt.Fprintln(f.screen(), "Dry run. "+nothingWritten)
		return false, nil
	case flags.yes:
		return true, nil
	case !f.canAsk():
		return false, errors.New("there is no terminal to ask, so nothing was written; pass --yes to write this")
	}
	yes, err := f.confirm(ctx, "Write this?")
	if !yes && err == nil {
		err = errors.New("not confirmed")
	}
	return yes, unwritten(err)
}

// unwritten makes sure that an error from before the commit says so.
func unwritten(err error) error {
	if err == nil || errors.Is(err, errFindings) || is[*usageError](err) || strings.Contains(strings.ToLower(err.Error()), "nothing was written") {
		return err
	}
	return fmt.Errorf("%w\n%s", err, nothingWritten)
}
