package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/push"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func newPushCommand(f *factory) *cobra.Command {
	var pushed txn.Push
	var replaceSerial uint64
	var create bool
	var discards loss.Discards
	cmd := &cobra.Command{
		Use:     "push FILE",
		GroupID: groupChange,
		Short:   "Store a hand-edited state, without losing anyone's write",
		Long: `Store FILE, or standard input for -, under the stored lineage and the next serial.
Its other bytes stay as they are, in plain UTF-8.

Say which state you edited: give the serial that you pulled to --replace-serial,
or raise the file's serial by exactly one. Any other file is refused, with a list
of what it would change. So is one that Terraform would not load whole.

A file that lacks a stored object, or overwrites a secret or a generated value,
may be older than its serial says. Agree at the terminal, or with --discard.`,
		Example: `  tfsurgeon pull > edited.tfstate     # serial 41
  tfsurgeon push edited.tfstate --replace-serial 41
  tfsurgeon pull | jq '.serial += 1 | del(.outputs.old)' | tfsurgeon push - --yes`,
		Args: arguments(1, 1),
	}
	flags := addWriteFlags(cmd)
	cmd.Flags().Uint64Var(&replaceSerial, "replace-serial", 0, "replace the stored state if its serial is `N`, whatever the file's own")
	cmd.Flags().BoolVar(&pushed.IgnoreLineage, "ignore-lineage", false, "accept a file of another lineage, or of none; needs --replace-serial")
	cmd.Flags().BoolVar(&create, "create", false, "create the file or workspace that --state or --workspace names")
	addDiscardFlag(cmd, &discards)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("replace-serial") {
			pushed.ReplaceSerial = &replaceSerial
		}
		// Before the lock: FILE may be a pipe from a command that needs it.
		data, err := f.readInput(cmd.Context(), args[0], textenc.MaxState)
		if err != nil {
			return err
		}
		if pushed.File, err = statefile.Parse(data); err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		target, err := f.Locate(cmd.Context(), locate.Options{State: f.State, Workspace: f.Workspace, Create: create})
		if err != nil {
			return err
		}
		f.Protect(target, pushed.File)
		return f.writeTo(cmd, flags, []locate.Target{target}, func(ctx context.Context, w *write) (err error) {
			w.document, err = push.File(ctx, w.Write, pushed, discards)
			return err
		})
	}
	return cmd
}
