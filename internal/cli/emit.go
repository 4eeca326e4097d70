package cli

import (
	"github.com/spf13/cobra"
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
