package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/verb"
	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/internal/write/forget"
)

// filterFlagNames are those of addFilterFlags.
var filterFlagNames = []string{"type", "provider", "id", "where", "status", "mode"}

// extendRemove adds filters, removed blocks, and the list of what is left unmanaged, to the verb's command.
func extendRemove(f *factory, cmd *cobra.Command, flags *writeFlags, v *verb.Remove) {
	emit := addEmitFlags(cmd, f, "removed")
	var filter selector.Filter
	addFilterFlags(cmd, f, &filter)
	var discards loss.Discards
	addDiscardFlag(cmd, &discards)
	needsAddress := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if err := refuseEmptyFilters(cmd); err != nil {
			return err
		}
		if filter.IsZero() {
			return needsAddress(cmd, args)
		}
		return filter.Validate()
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		remove := v.Op(args)
		remove.Filter = filter
		if !filter.IsZero() {
			flags.filtered = &remove
		}
		return f.write(cmd, flags, func(ctx context.Context, w *write) error {
			unmanaged, err := forget.Propose(ctx, w.Write, remove, emit.file(), discards)
			w.document = struct {
				Unmanaged []op.Unmanaged `json:"unmanaged"`
			}{unmanaged}
			return err
		})
	}
}

// refuseEmptyFilters keeps a shell variable that is not set from widening what is forgotten.
func refuseEmptyFilters(cmd *cobra.Command) error {
	for _, name := range filterFlagNames {
		flag := cmd.Flag(name)
		values, isList := flag.Value.(pflag.SliceValue)
		if !isList || !flag.Changed {
			continue
		}
		if given := values.GetSlice(); len(given) == 0 || slices.Contains(given, "") {
			return cmdline.Errorf("--%s was given an empty value", name)
		}
	}
	return nil
}
