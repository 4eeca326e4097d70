package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const fieldUsage = "look for PATH in schema_version, identity, private, dependencies or create_before_destroy"

type setOptions struct {
	deposed, valueFile            string
	field, sensitive, add         bool
	asString, asJSON, keepNewline bool
}

func newSetCommand(f *factory) *cobra.Command {
	var opts setOptions
	cmd := &cobra.Command{
		Use:     "set ADDR PATH {VALUE | --value-file FILE | --sensitive}",
		GroupID: groupChange,
		Short:   "Change a stored attribute, field or sensitivity mark",
		Long: `Change the value at PATH in each object that ADDR, an address or a pattern, selects.

VALUE is read by the attribute's type: a string stands as it is, and any other type
is JSON. It is checked against the provider's schema when one is at hand, and
otherwise against what is stored. Put -- before a VALUE that starts with a dash.`,
		Example: `  tfsurgeon set random_password.db special false
  tfsurgeon set 'aws_subnet.*' 'tags["kubernetes.io/role/elb"]' 1
  tfsurgeon set aws_db_instance.main password --value-file - --yes < password.txt
  tfsurgeon set aws_instance.web user_data --sensitive
  tfsurgeon set aws_instance.web --field schema_version 1`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 3 { // The rest may be the words of a secret, so it is not quoted.
				return usageErrorf("set takes one VALUE; quote one that holds spaces")
			}
			return arguments(2, 3)(cmd, args)
		},
		ValidArgsFunction: f.completeFirstAddress,
		Annotations:       map[string]string{valueArgument: "2"},
	}
	flags, own := addWriteFlags(cmd), cmd.Flags()
	own.StringVar(&opts.deposed, "deposed", "", "change the deposed object with this `KEY`")
	own.StringVar(&opts.valueFile, "value-file", "", "read a secret VALUE from `FILE`; - is standard input")
	own.BoolVar(&opts.keepNewline, "keep-newline", false, "with --value-file, keep the line ending of a single line")
	own.BoolVar(&opts.asString, "as-string", false, "take VALUE as a string")
	own.BoolVar(&opts.asJSON, "as-json", false, "take VALUE as JSON")
	own.BoolVar(&opts.add, "add", false, "allow an attribute that is not known")
	own.BoolVar(&opts.field, "field", false, fieldUsage)
	own.BoolVar(&opts.sensitive, "sensitive", false, "mark PATH sensitive")
	exclusive(cmd, "as-string", "as-json")
	exclusive(cmd, "field", "sensitive")
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if is[*pflag.NotExistError](err) || is[*pflag.InvalidSyntaxError](err) { // It may be a secret.
			return usageErrorf("an argument that starts with a dash is not a flag of set; if it is VALUE, put it last, after --")
		}
		return cmd.Root().FlagErrorFunc()(cmd, err)
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		place := op.Place{Address: args[0], Deposed: opts.deposed, Path: args[1]}
		ops, err := opts.ops(cmd.Context(), f, place, args[2:])
		if err != nil {
			return err
		}
		return f.write(cmd, flags, func(ctx context.Context, w *write) error {
			if path, err := statefile.ParsePath(place.Path); err == nil && opts.valueFile != "" {
				w.Hidden = append(w.Hidden, path[:1])
			}
			_, err := w.Apply(ctx, w.Sides[0], ops...)
			return err
		})
	}
	return cmd
}

func (opts setOptions) ops(ctx context.Context, f *factory, place op.Place, given []string) (ops []op.Op, err error) {
	var value op.Literal
	switch {
	case len(given) == 1 && opts.valueFile == "":
		value.Text = given[0]
	case len(given) == 0 && opts.valueFile != "":
		if value.Text, err = opts.readSecret(ctx, f); err != nil {
			return nil, err
		}
	case len(given) == 0 && opts.sensitive:
		return []op.Op{op.Mark{Place: place}}, nil
	default:
		return nil, usageErrorf("set takes either VALUE or --value-file FILE")
	}
	if opts.asString {
		value.Reading = op.AsString
	} else if opts.asJSON {
		value.Reading = op.AsJSON
	}
	if opts.field {
		return []op.Op{op.SetField{Place: place, Value: value, Add: opts.add}}, nil
	}
	ops = []op.Op{op.Set{Place: place, Value: value, Add: opts.add}}
	if opts.sensitive {
		ops = append(ops, op.Mark{Place: place})
	}
	return ops, nil
}

func (opts setOptions) readSecret(ctx context.Context, f *factory) (string, error) {
	data, err := f.readInput(ctx, opts.valueFile, textenc.MaxText)
	if err != nil {
		return "", err
	}
	text, err := textenc.Value(data, opts.keepNewline)
	if err != nil {
		return "", fmt.Errorf("--value-file: %w", err)
	}
	if text == "" { // More often a command that failed than an empty secret.
		return "", usageErrorf("--value-file gave no text; to store an empty string, pass '' as VALUE")
	}
	f.AddSecret(text)
	return text, nil
}
