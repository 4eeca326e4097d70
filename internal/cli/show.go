package cli

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/object/display"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

type showOptions struct {
	raw     bool
	deposed string
	path    statefile.Path
}

func newShowCommand(f *factory) *cobra.Command {
	var opts showOptions
	cmd := &cobra.Command{
		Use:     "show ADDR [PATH]",
		GroupID: groupLook,
		Short:   "Show an object, an output, or one attribute",
		Long: `Show the objects at an address, or the attribute at PATH. No provider is needed.

ADDR is an instance, a resource, a module, a pattern as in 'list', or
output.NAME. Sensitive values are masked, except by --raw, which exists to hand
one value to a script.`,
		Example: `  tfsurgeon show aws_instance.web
  tfsurgeon show 'aws_instance.web["a"]' 'root_block_device[0].volume_id'
  tfsurgeon show 'aws_instance.*' private_ip
  tfsurgeon show aws_db_instance.main password --raw
  tfsurgeon show output.endpoint --json
  tfsurgeon show 'aws_db_instance.*' engine_version --states 'live/**' --csv`,
		Args:              arguments(1, 2),
		ValidArgsFunction: f.completeShow,
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			switch {
			case opts.raw && f.flags.json:
				return cmdline.Errorf("--raw and --json exclude each other; for JSON with secrets, use --json --show-sensitive")
			case len(args) == 2:
				opts.path, err = statefile.ParsePath(args[1])
			case opts.raw && !strings.HasPrefix(args[0], outputPrefix):
				return cmdline.Errorf("--raw prints one attribute, so it needs a PATH")
			}
			return err
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.NamesSet() {
				return showSet(cmd.Context(), f, args[0], opts)
			}
			target, state, err := f.Load(cmd.Context())
			if err != nil {
				return err
			}
			policy := f.Secrets(target)
			policy.Reveal = policy.Reveal || opts.raw
			if strings.HasPrefix(args[0], outputPrefix) {
				return showOutputs(f, state, policy, args[0], opts)
			}
			objects, err := selector.New(state.Objects()).FindAll(args[:1])
			if err == nil && opts.deposed != "" {
				objects, err = deposedAs(objects, opts.deposed)
			}
			switch {
			case err != nil:
				return err
			case opts.path != nil:
				return showAttributes(f, objects, policy, args[0], opts)
			}
			return showObjects(f, target, state, objects, policy)
		},
	}
	cmd.Flags().BoolVar(&opts.raw, "raw", false, "print the one value at PATH bare and unmasked, with no final newline")
	cmd.Flags().StringVar(&opts.deposed, "deposed", "", "show only the deposed object with this `KEY`")
	addSetFlags(cmd, f)
	addRowFlags(cmd, f)
	cmdline.Exclusive(cmd.Flags(), "raw", "states")
	cmdline.Exclusive(cmd.Flags(), "deposed", "states")
	return cmd
}

func deposedAs(objects []*statefile.Object, key string) ([]*statefile.Object, error) {
	var found []*statefile.Object
	for _, o := range objects {
		if o.Ref().Deposed == key {
			found = append(found, o)
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("that address has no deposed object %q; without --deposed, show prints all its objects and their keys", key)
	}
	return found, nil
}

func showObjects(f *factory, target locate.Target, state *statefile.State, objects []*statefile.Object, policy secret.Policy) error {
	if f.flags.json {
		return f.result(newObjectsDocument(target, state, objects, policy, newShownDocument))
	}
	out := bufio.NewWriter(f.out)
	style := f.style()
	for i, o := range objects {
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprint(out, display.Object(style, o, policy.For(o)))
	}
	return out.Flush()
}

func (f *factory) completeShow(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	return f.completeFromState(cmd, typed, func(state *statefile.State) []string {
		switch len(args) {
		case 0:
			return append(addresses(state), outputAddresses(state)...)
		case 1:
			if found, err := selector.New(state.Objects()).Find(args[0]); err == nil {
				return attributeNames(found[0].Object)
			}
		}
		return nil
	})
}
