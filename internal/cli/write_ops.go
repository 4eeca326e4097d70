package cli

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/op"
)

// runOps is the whole of a command that only applies ops.
func (f *factory) runOps(cmd *cobra.Command, flags *writeFlags, ops ...op.Op) error {
	return f.write(cmd, flags, func(_ context.Context, w *write) error {
		_, err := w.Apply(w.Sides[0], ops...)
		return err
	})
}

// readInput reads a file named on the command line, or standard input for "-".
func (f *factory) readInput(ctx context.Context, path string) ([]byte, error) {
	if path != "-" {
		return os.ReadFile(f.InputPath(path))
	}
	if f.State == "-" {
		return nil, usageErrorf("standard input cannot hold both the state and another input")
	}
	data, err := io.ReadAll(f.stdin(ctx))
	if err != nil {
		return nil, fmt.Errorf("reading standard input: %w", err)
	}
	return data, nil
}
