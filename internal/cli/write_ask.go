package cli

import (
	"cmp"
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

// deed words the last question before something is changed.
type deed struct{ question, infinitive, participle string }

// approve settles "write this?".
func (f *factory) approve(ctx context.Context, flags *writeFlags) (bool, error) {
	return f.approveDeed(ctx, flags, deed{"Write this?", "write this", "written"})
}

// approveDeed tells only a dry run no without an error.
func (f *factory) approveDeed(ctx context.Context, flags *writeFlags, d deed) (bool, error) {
	switch {
	case flags.dryRun:
		fmt.Fprintf(f.screen(), "Dry run. Nothing was %s.\n", d.participle)
		return false, nil
	case flags.yes:
		return true, nil
	case !f.canAsk():
		return false, fmt.Errorf("there is no terminal to ask, so nothing was %s; pass --yes to %s", d.participle, d.infinitive)
	}
	yes, err := f.confirm(ctx, d.question)
	if yes && err == nil {
		return true, nil
	}
	return false, fmt.Errorf("%w, so nothing was %s", cmp.Or(err, errors.New("not confirmed")), d.participle)
}

// unwritten makes sure that an error from before the commit says so.
func unwritten(err error) error {
	if err == nil || errors.Is(err, errFindings) || is[*usageError](err) || strings.Contains(strings.ToLower(err.Error()), "nothing was written") {
		return err
	}
	return fmt.Errorf("%w\n%s", err, nothingWritten)
}
