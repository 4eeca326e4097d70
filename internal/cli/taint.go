package cli

import (
	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
)

func newTaintCommand(f *factory) *cobra.Command {
	return f.markCommand("taint", "Mark objects for replacement", func(args []string) op.Op { return op.Taint{Addresses: args} })
}

func newUntaintCommand(f *factory) *cobra.Command {
	return f.markCommand("untaint", "Clear the mark for replacement", func(args []string) op.Op { return op.Untaint{Addresses: args} })
}

func (f *factory) markCommand(name, short string, mark func([]string) op.Op) *cobra.Command {
	cmd := &cobra.Command{
		Use:               name + " ADDR...",
		GroupID:           groupChange,
		Short:             short,
		Long:              short + ". A resource, a module or a pattern covers all its instances,\nbut no data source and no deposed object.",
		Example:           "  tfsurgeon " + name + " 'aws_instance.web[0]' module.workers",
		Args:              arguments(1, -1),
		ValidArgsFunction: f.completeAddresses,
	}
	flags := addWriteFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return f.runOps(cmd, flags, mark(args)) }
	return cmd
}
