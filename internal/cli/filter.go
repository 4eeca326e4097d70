package cli

import (
	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// addFilterFlags adds the flags that narrow a choice of objects. The command must Validate the filter.
func addFilterFlags(cmd *cobra.Command, f *factory, filter *selector.Filter) {
	flags := cmd.Flags()
	flags.StringSliceVar(&filter.Types, "type", nil, "take only resources of this `TYPE`, in which * stands for any text; repeatable")
	flags.StringArrayVar(&filter.Providers, "provider", nil, "take only objects of this `PROVIDER`, such as aws, aws.west or hashicorp/aws; repeatable")
	flags.StringArrayVar(&filter.IDs, "id", nil, "take only objects with this `ID`, ARN, self link or identity; repeatable")
	flags.StringArrayVar(&filter.Where, "where", nil, "take only objects with this `PATH=VALUE`, in whose value * stands for any text; repeatable")
	flags.StringSliceVar(&filter.Statuses, "status", nil, "take only objects with this `STATUS`: ready, tainted or deposed; repeatable")
	flags.StringSliceVar(&filter.Modes, "mode", nil, "take only objects of this `MODE`: managed or data; repeatable")
	_ = cmd.RegisterFlagCompletionFunc("status", cobra.FixedCompletions([]string{selector.Ready, selector.Tainted, selector.Deposed}, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("type", func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return f.completeFromState(cmd, typed, func(state *statefile.State) []string {
			return describeEach(state, func(o *statefile.Object) string { return o.Addr().Type })
		})
	})
}
