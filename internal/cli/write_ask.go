package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
)

// canAsk reports whether a person is there to answer.
func (f *factory) canAsk() bool { return termtext.IsTerminal(f.in) && termtext.IsTerminal(f.errOut) }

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

// lastQuestion is asked before something is changed. Its verb is given as "write this" and "written".
type lastQuestion struct{ text, infinitive, participle string }

var writeThis = lastQuestion{"Write this?", "write this", "written"}

// approve settles "write this?".
func (f *factory) approve(ctx context.Context, flags *writeFlags) (bool, error) {
	return f.approveBy(ctx, flags, writeThis)
}

// approveBy tells only a dry run no without an error.
func (f *factory) approveBy(ctx context.Context, flags *writeFlags, question lastQuestion) (bool, error) {
	consequence := ", so nothing was " + question.participle
	if question == writeThis {
		consequence = "" // Every failed write ends by saying what was written.
	}
	switch {
	case flags.dryRun:
		fmt.Fprintf(f.screen(), "Dry run. Nothing was %s.\n", question.participle)
		return false, nil
	case flags.yes:
		return true, nil
	case !f.canAsk():
		return false, fmt.Errorf("there is no terminal to ask%s; pass --yes to %s", consequence, question.infinitive)
	}
	yes, err := f.confirm(ctx, question.text)
	if yes && err == nil {
		return true, nil
	}
	return false, fmt.Errorf("%w%s", cmp.Or(err, errors.New("not confirmed")), consequence)
}
