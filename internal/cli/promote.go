package cli

import (
	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
)

func newPromoteCommand(f *factory) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "promote ADDR --deposed KEY",
		GroupID:           groupChange,
		Short:             "Make a deposed object the current one",
		Long:              "Make a deposed object its instance's current one. The current one becomes deposed, under the same key.",
		Example:           "  tfsurgeon promote aws_instance.web --deposed 1a2b3c4d",
		Args:              arguments(1, 1),
		ValidArgsFunction: f.completeAddresses,
	}
	flags := addWriteFlags(cmd)
	key := cmd.Flags().String("deposed", "", "promote the deposed object with this `KEY`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return f.runOps(cmd, flags, op.Promote{Address: args[0], Deposed: *key})
	}
	return cmd
}
