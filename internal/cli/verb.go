package cli

import (
	"context"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/verb"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// newVerbCommand makes the command of an edit.
func newVerbCommand(f *factory, v verb.Verb) *cobra.Command {
	spec := v.Spec()
	cmd := &cobra.Command{
		Use:               spec.Command + " " + spec.Usage,
		GroupID:           groupChange,
		Short:             spec.Short,
		Long:              spec.Long,
		Example:           spec.Example,
		Args:              arguments(spec.Required, spec.Most()),
		ValidArgsFunction: f.completeOperand(spec),
	}
	flags := addWriteFlags(cmd)
	v.Declare(verb.Flags{FlagSet: cmd.Flags()})
	if position := slices.Index(spec.Operands, verb.Value); position >= 0 {
		guardValue(cmd, spec, position)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return f.runVerb(cmd, flags, v, args) }

	// These commands do more than a script's action.
	switch v := v.(type) {
	case *verb.Move:
		extendMove(f, cmd, flags, v)
	case *verb.Remove:
		extendRemove(f, cmd, flags, v)
	case *verb.ReplaceProvider:
		extendReplaceProvider(f, cmd, flags, v)
	}
	return cmd
}

func (f *factory) runVerb(cmd *cobra.Command, flags *writeFlags, v verb.Verb, operands []string) error {
	edit, err := v.Read(operands, verb.Input{
		ReadFile: func(name string) ([]byte, error) { return f.readInput(cmd.Context(), name, textenc.MaxText) },
	})
	if err != nil {
		return err
	}
	if edit.Secret != "" {
		f.AddSecret(edit.Secret)
	}
	return f.write(cmd, flags, func(ctx context.Context, w *write) error {
		if edit.Hidden != nil {
			w.Hidden = append(w.Hidden, edit.Hidden)
		}
		_, err := w.Apply(ctx, w.Sides[0], edit.Ops...)
		return err
	})
}

// guardValue keeps an operand that may be a secret out of the journal and out of errors.
func guardValue(cmd *cobra.Command, spec verb.Spec, position int) {
	cmd.Annotations = map[string]string{valueArgument: strconv.Itoa(position)}
	count := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) > len(spec.Operands) {
			return cmdline.Errorf("%s takes one VALUE; quote one that holds spaces", spec.Command)
		}
		return count(cmd, args)
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if is[*pflag.NotExistError](err) || is[*pflag.InvalidSyntaxError](err) {
			return cmdline.Errorf("an argument that starts with a dash is not a flag of %s; if it is VALUE, put it last, after --", spec.Command)
		}
		return cmd.Root().FlagErrorFunc()(cmd, err)
	})
}

func (f *factory) completeOperand(spec verb.Spec) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		switch spec.OperandAt(len(args)) {
		case verb.Address:
			return f.completeAddresses(cmd, args, typed)
		case verb.Provider:
			return f.completeFromState(cmd, typed, func(state *statefile.State) []string {
				return describeEach(state, (*statefile.Object).Provider)
			})
		}
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
}
