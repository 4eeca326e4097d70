// Package moves proposes moves: within a state, to another state, as moved blocks, and as a plan suggests them.
package moves

import (
	"context"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
)

// Within proposes a move in the write's state. If blocksFile is not "", it proposes moved blocks there instead.
func Within(ctx context.Context, w *pipeline.Write, move op.Move, blocksFile string) error {
	draft, err := w.Apply(ctx, w.Sides[0], move)
	if err != nil || blocksFile == "" {
		return err
	}
	return emit(ctx, w, draft, blocksFile)
}

func emit(ctx context.Context, w *pipeline.Write, draft *op.Draft, file string) error {
	blocks, err := draft.MovedBlocks()
	if err != nil {
		return err
	}
	return w.Emit(ctx, w.Sides[0], file, draft, blocks)
}
