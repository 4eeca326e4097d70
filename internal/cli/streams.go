package cli

import (
	"errors"
	"io"
	"os"
	"syscall"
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
