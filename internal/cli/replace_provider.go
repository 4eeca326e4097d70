package cli

import (
	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func newReplaceProviderCommand(f *factory) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "replace-provider FROM TO [ADDR...]",
		GroupID: groupChange,
		Short:   "Bind resources to another provider source, alias or module",
		Long: `Bind the whole state, or the given addresses, to another provider.

Between two sources, every alias and module is kept. If either end has an alias or
a module, both name one configuration, and "aws" is the root module's default one.`,
		Example: `  tfsurgeon replace-provider hashicorp/aws example.com/acme/aws
  tfsurgeon replace-provider registry.terraform.io/-/aws hashicorp/aws
  tfsurgeon replace-provider aws aws.west 'aws_s3_bucket.*'
  tfsurgeon replace-provider module.network.aws aws`,
		Args: arguments(2, -1),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			if len(args) >= 2 {
				return f.completeAddresses(cmd, args, typed)
			}
			return f.completeFromState(cmd, typed, func(state *statefile.State) []string {
				return describeEach(state, (*statefile.Object).Provider)
			})
		},
	}
	flags := addWriteFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return f.runOps(cmd, flags, op.ReplaceProvider{From: args[0], To: args[1], Addresses: args[2:]})
	}
	return cmd
}
