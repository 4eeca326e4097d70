package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/hcledit"
	"github.com/tfsurgeon/tfsurgeon/internal/txn"
	"github.com/tfsurgeon/tfsurgeon/internal/workbench"
)

// emitFlags are those of a command that can write blocks instead of a state.
type emitFlags struct {
	emit bool
	out  string
}

func addEmitFlags(cmd *cobra.Command, blockType string) *emitFlags {
	e := &emitFlags{}
	cmd.Flags().BoolVar(&e.emit, "emit", false, "write "+blockType+" blocks for review, and leave the state alone")
	cmd.Flags().StringVar(&e.out, "out", blockType+".tf", "with --emit, add new blocks to the root module's `FILE`")
	needs(cmd, "emit", "out")
	return e
}

func (w *write) emit(side *txn.Side, flags *emitFlags, blocks []hcledit.Block) error {
	err := w.Emit(side, flags.out, blocks)
	if errors.Is(err, workbench.ErrBlocksFile) {
		return usageErrorf("--out takes a plain file name that ends in .tf")
	}
	return err
}
