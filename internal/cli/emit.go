package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
)

// emitFlags are those of a command that can write blocks instead of a state.
type emitFlags struct {
	emit       bool
	out, usual string
}

func addEmitFlags(cmd *cobra.Command, f *factory, blockType string) *emitFlags {
	e := &emitFlags{usual: blockType + ".tf"}
	cmd.Flags().BoolVar(&e.emit, "emit", false, "write "+blockType+" blocks for review, and leave the state alone")
	cmd.Flags().StringVar(&e.out, "out", e.usual, "with --emit, add new blocks to the root module's `FILE`")
	addInUnitFlag(cmd, f)
	cmdline.Needs(cmd.Flags(), "emit", "out", "in-unit")
	return e
}

// file is where the blocks go, or "" if the state is to change.
func (e *emitFlags) file() string {
	if !e.emit {
		return ""
	}
	return cmp.Or(e.out, e.usual)
}

func addInUnitFlag(cmd *cobra.Command, f *factory) {
	cmd.Flags().BoolVar(&f.InUnit, "in-unit", false, "in a Terragrunt unit, add new blocks beside terragrunt.hcl, and not to the unit's source")
}
