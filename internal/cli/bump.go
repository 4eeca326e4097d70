package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

func newBumpCommand(f *factory) *cobra.Command {
	var to uint64
	var above string
	cmd := &cobra.Command{
		Use:     "bump",
		GroupID: groupChange,
		Short:   "Raise the serial, and change nothing else",
		Long: `Raise the serial by one, to a given number, or above that of another state.
It is never lowered, and no other byte changes.`,
		Example: `  tfsurgeon bump
  tfsurgeon bump --to 120
  tfsurgeon bump --state restored.tfstate --above envs/prod`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags := addWriteFlags(cmd)
	cmd.Flags().Uint64Var(&to, "to", 0, "raise the serial to `N`")
	cmd.Flags().StringVar(&above, "above", "", "raise the serial above that of `STATE`, named as for diff")
	cmdline.Exclusive(cmd.Flags(), "to", "above")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		// Before the lock: closing another descriptor of a local state would release it.
		var other history.Named
		if above != "" {
			if other, err = history.ReadNamed(cmd.Context(), f.Session, above); err != nil {
				return err
			}
		}
		return f.write(cmd, flags, func(_ context.Context, w *write) error {
			side := w.Sides[0]
			if side.Stored == nil {
				return session.NoStateAt(side.Target)
			}
			state, err := w.State(side)
			switch {
			case err != nil:
			case cmd.Flags().Changed("to"):
			case above == "":
				to, err = txn.SerialAbove(state.Serial())
			default:
				to, err = txn.SerialAbove(other.OrEmpty().Serial())
				to = max(to, state.Serial())
				w.Notes = append(w.Notes, fmt.Sprintf("%s has serial %d.", other.Name, other.OrEmpty().Serial()))
				if other.State != nil && other.State.Lineage() != state.Lineage() {
					w.Notes = append(w.Notes, "Its lineage differs, so Terraform does not compare the two serials.")
				}
			}
			if err != nil {
				return err
			}
			return side.ProposeSerial(to)
		})
	}
	return cmd
}
