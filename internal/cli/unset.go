package cli

import (
	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
)

func newUnsetCommand(f *factory) *cobra.Command {
	var deposed string
	var field, sensitive, remove bool
	cmd := &cobra.Command{
		Use:     "unset ADDR PATH",
		GroupID: groupChange,
		Short:   "Clear a stored attribute, field or sensitivity mark",
		Long: `Make an attribute null, or remove a map's key, a list's element or an attribute
that the provider's schema lacks. Sensitivity marks follow their values.`,
		Example: `  tfsurgeon unset aws_instance.web tags.Owner
  tfsurgeon unset aws_security_group.web 'ingress[2]'
  tfsurgeon unset aws_s3_bucket.logs --field identity
  tfsurgeon unset aws_instance.web user_data --sensitive`,
		Args:              arguments(2, 2),
		ValidArgsFunction: f.completeFirstAddress,
	}
	flags, own := addWriteFlags(cmd), cmd.Flags()
	own.StringVar(&deposed, "deposed", "", "change the deposed object with this `KEY`")
	own.BoolVar(&field, "field", false, fieldUsage)
	own.BoolVar(&sensitive, "sensitive", false, "remove the sensitivity marks of PATH, and keep its value")
	own.BoolVar(&remove, "remove", false, "take an attribute out instead of making it null")
	exclusive(cmd, "field", "sensitive", "remove")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		place := op.Place{Address: args[0], Deposed: deposed, Path: args[1]}
		var unset op.Op = op.Unset{Place: place, Remove: remove}
		if field {
			unset = op.UnsetField{Place: place}
		} else if sensitive {
			unset = op.Unmark{Place: place}
		}
		return f.runOps(cmd, flags, unset)
	}
	return cmd
}
