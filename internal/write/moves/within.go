// Package moves proposes moves: within a state, to another state, as moved blocks, and as a plan suggests them.
package moves

import (
	"context"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// Options say what else a move within a state writes.
type Options struct {
	// BlocksFile, unless it is "", takes moved blocks, and the state is left alone.
	BlocksFile string
	// WriteConfig makes the blocks of the objects, and the references to them, follow.
	WriteConfig bool
}

// Within proposes a move in the write's state.
func Within(ctx context.Context, w *pipeline.Write, move op.Move, opts Options) error {
	side := w.Sides[0]
	draft, err := w.Apply(ctx, side, move)
	if err != nil {
		return err
	}
	var files []txn.File
	if opts.WriteConfig {
		files, err = followingFiles(ctx, w, side, draft.Relocations, opts.BlocksFile != "")
		if err != nil {
			return err
		}
	}
	if opts.BlocksFile != "" && move.Retype {
		w.Advise = func(*verify.Verdict) string {
			return w.Session.Hintf("A moved block changes a type only where the provider converts it. To convert the stored objects instead, leave out %s.", hint.Emit)
		}
	}
	if opts.BlocksFile != "" {
		return emit(ctx, w, draft, opts.BlocksFile, files...)
	}
	if len(files) == 0 {
		return nil
	}
	return side.Amend(nil, files...)
}

func emit(ctx context.Context, w *pipeline.Write, draft *op.Draft, file string, more ...txn.File) error {
	blocks, err := draft.MovedBlocks()
	if err != nil {
		return err
	}
	return w.Emit(ctx, w.Sides[0], file, draft, blocks, more...)
}
