package cli

import (
	"github.com/spf13/cobra"
)

// emitFlags are those of a command that can write blocks instead of a state.
type emitFlags struct {
	emit bool
	out  string
}

func addEmitFlags(cmd *cobra.Command, f *factory, blockType string) *emitFlags {
	e := &emitFlags{}
	cmd.Flags().BoolVar(&e.emit, "emit", false, "write "+blockType+" blocks for review, and leave the state alone")
	cmd.Flags().StringVar(&e.out, "out", blockType+".tf", "with --emit, add new blocks to the root module's `FILE`")
	addInUnitFlag(cmd, f)
	needs(cmd, "emit", "out", "in-unit")
	return e
}

func addInUnitFlag(cmd *cobra.Command, f *factory) {
	cmd.Flags().BoolVar(&f.InUnit, "in-unit", false, "in a Terragrunt unit, add new blocks beside terragrunt.hcl, and not to the unit's source")
}
