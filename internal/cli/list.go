package cli

import (
	"bufio"
	"io"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func newListCommand(f *factory) *cobra.Command {
	var filter selector.Filter
	cmd := &cobra.Command{
		Use:     "list [PATTERN...]",
		Aliases: []string{"ls"},
		GroupID: groupLook,
		Short:   "List addresses, as 'terraform state list' does",
		Long: `List the addresses in a state, one a line, as 'terraform state list' does.

A PATTERN is the address of an instance, a resource or a module, in which * may
stand for any text. One that matches nothing is an error. Filters narrow the
result; repeat one to accept any of its values. Each PATH of --where must hold,
and one that leads through a list holds if it does for any item.

With --states, each line starts with its state and a tab.`,
		Example: `  tfsurgeon list
  tfsurgeon list module.network 'aws_instance.web[*]'
  tfsurgeon list --type 'aws_iam_*' --provider aws.west
  tfsurgeon list --id i-0abc123 --json
  tfsurgeon list --status tainted,deposed
  tfsurgeon list --where tags.Team=web --where 'ingress.cidr_blocks=0.0.0.0/*'
  tfsurgeon list --states 's3://states/**?region=eu-west-1' --id vpc-0abc123`,
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: f.completeAddresses,
		PreRunE:           func(*cobra.Command, []string) error { return filter.Validate() },
		RunE: func(cmd *cobra.Command, patterns []string) error {
			if f.NamesSet() {
				return listSet(cmd.Context(), f, patterns, filter)
			}
			target, state, err := f.Load(cmd.Context())
			if err != nil {
				return err
			}
			objects := state.Objects()
			if len(patterns) > 0 {
				if objects, err = selector.New(objects).FindAll(patterns); err != nil {
					return err
				}
			}
			objects = filter.Apply(objects)
			if !f.flags.json {
				return printAddresses(f.out, "", objects)
			}
			return f.result(newObjectsDocument(target, state, objects, f.Secrets(target), newObjectDocument))
		},
	}
	addFilterFlags(cmd, f, &filter)
	addSetFlags(cmd, f)
	addRowFlags(cmd, f)
	return cmd
}

// printAddresses prints each instance once, however many objects it has.
func printAddresses(w io.Writer, prefix string, objects []*statefile.Object) error {
	out := bufio.NewWriterSize(w, min(64*len(objects), 64<<10))
	for i, o := range objects {
		if i == 0 || o.Addr() != objects[i-1].Addr() {
			// Flush reports a failed write.
			_, _ = out.WriteString(prefix)
			_, _ = out.WriteString(termtext.Line(o.Addr().String()))
			_ = out.WriteByte('\n')
		}
	}
	return out.Flush()
}
