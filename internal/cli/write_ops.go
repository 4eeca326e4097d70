package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/op"
	"github.com/tfsurgeon/tfsurgeon/internal/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// runOps is the whole of a command that only applies ops.
func (f *factory) runOps(cmd *cobra.Command, flags *writeFlags, ops ...op.Op) error {
	return f.write(cmd, flags, func(_ context.Context, w *write) error {
		_, err := w.apply(w.Sides[0], ops...)
		return err
	})
}

// apply proposes the result of ops, and takes their notes and their purpose.
func (w *write) apply(side *txn.Side, ops ...op.Op) (*op.Draft, error) {
	draft := &op.Draft{Secrets: w.f.secrets(side.Target)}
	err := w.edit(side, func(editor *statefile.Editor) error {
		draft.Editor = editor
		return draft.Apply(ops...)
	})
	w.notes, w.intent.Expected = append(w.notes, draft.Notes...), draft.Expects
	return draft, err
}

// inputPath resolves a path on the command line against -C.
func (f *factory) inputPath(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(f.flags.dir, path)
}

// readInput reads a file named on the command line, or standard input for "-".
func (f *factory) readInput(ctx context.Context, path string) ([]byte, error) {
	if path != "-" {
		return os.ReadFile(f.inputPath(path))
	}
	if f.flags.state == "-" {
		return nil, usageErrorf("standard input cannot hold both the state and another input")
	}
	data, err := io.ReadAll(f.stdin(ctx))
	if err != nil {
		return nil, fmt.Errorf("reading standard input: %w", err)
	}
	return data, nil
}
