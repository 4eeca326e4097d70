package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/interrupt"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
)

// Streams are a run's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// output is standard output. Once its reader has gone, as head does, it drops
// what it is given, so that a command still finishes and reports its own
// result. Any other failure is kept, and fails the run.
type output struct {
	w    io.Writer
	gone bool
	err  error
}

func (o *output) Write(p []byte) (int, error) {
	if o.gone {
		return len(p), nil
	}
	n, err := o.w.Write(p)
	if errors.Is(err, syscall.EPIPE) {
		o.gone = true
		return len(p), nil
	}
	if o.err == nil {
		o.err = err
	}
	return n, err
}

// Fd lets render tell whether this is a terminal.
func (o *output) Fd() uintptr {
	if file, ok := o.w.(*os.File); ok {
		return file.Fd()
	}
	return ^uintptr(0)
}

// stdin is standard input, whose reads end with ctx.
func (f *factory) stdin(ctx context.Context) io.Reader { return interrupt.Reader(ctx, f.in) }

// inputName is what messages call the file that readInput was given.
func inputName(path string) string {
	if path == "-" {
		return "stdin"
	}
	return path
}

// readInput reads a file named on the command line, or standard input for "-".
func (f *factory) readInput(ctx context.Context, path string, limit textenc.Limit) ([]byte, error) {
	if path != "-" {
		return limit.ReadFile(f.InputPath(path))
	}
	if f.State == "-" {
		return nil, cmdline.Errorf("standard input cannot hold both the state and another input")
	}
	stdin := f.stdin(ctx)
	data, err := limit.ReadSized(stdin, textenc.SizeOf(stdin))
	if err != nil {
		return nil, fmt.Errorf("reading standard input: %w", err)
	}
	return data, nil
}
