package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/restore"
)

func newRestoreCommand(f *factory) *cobra.Command {
	var request restore.Request
	cmd := &cobra.Command{
		Use:   "restore VERSION [ADDR...]",
		Short: "Bring back an earlier state, or some of its objects",
		Long: `Bring back the objects that the addresses or patterns select, and keep all else.
One that has moved since gets its earlier values at its new address. With no
address, store the whole copy again, even over a deleted or damaged state.

VERSION is version:ID, a transaction's ID:before or ID:after, or a backup file.
A transaction's ID alone is the state that it wrote or, if the objects are not
in that, the state before it. The start of an ID is enough.

Losing an object or a secret that was stored since needs an answer at the
terminal, or --discard.`,
		Example: `  tfsurgeon history restore version:3sL4kq aws_db_instance.main
  tfsurgeon history restore 3f9c:before 'module.dns.*'
  tfsurgeon history restore version:3sL4kq`,
		Args: arguments(1, -1),
	}
	flags := addWriteFlags(cmd)
	cmd.Flags().BoolVar(&request.IgnoreLineage, "ignore-lineage", false, "accept a version of another lineage")
	cmd.Flags().BoolVar(&request.AllowDuplicate, "allow-duplicate", false, "restore an object although another address has its ID")
	addDiscardFlag(cmd, &request.Discards)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request.From = args[0]
		request.Addresses = args[1:]
		target, err := f.pastTarget(cmd.Context())
		if err != nil {
			return err
		}
		found, err := restore.Find(cmd.Context(), f.Session, target, request)
		if err != nil {
			return err
		}
		return f.writeTo(cmd, flags, []locate.Target{target}, func(ctx context.Context, w *write) error {
			return found.Propose(ctx, w.Write)
		})
	}
	return cmd
}

// pastTarget finds a state that may have been deleted. Having a copy of it proves that the location is no typo.
func (f *factory) pastTarget(ctx context.Context) (locate.Target, error) {
	opts := f.Named(ctx)
	opts.Create = true
	return f.Locate(ctx, opts)
}
