package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/split"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/moves"
)

func (opts moveOptions) runTransfer(cmd *cobra.Command, f *factory, flags *writeFlags, pairs []op.Pair) error {
	settle := func(_ context.Context, target locate.Target) (bool, error) {
		if flags.record != "" {
			return false, errors.New("an interrupted transaction must be settled before this is recorded; run `tfsurgeon repair`")
		}
		settled, err := f.settleUnfinished(cmd, flags, target)
		return slices.ContainsFunc(settled, func(s settledDocument) bool { return s.Status == string(journal.Committed) }), err
	}
	transfer := moves.Transfer{Pairs: pairs, To: opts.to, ToWorkspace: opts.toWorkspace, Write: f.runner(cmd, flags), Settle: settle}
	if !opts.writeConfig {
		return transfer.Run(cmd.Context(), f.Session)
	}
	blocksFile := opts.emit.file()
	if blocksFile != "" && !cmd.Flags().Changed("out") {
		blocksFile = "removed.tf"
	}
	return split.Split{Transfer: transfer, BlocksFile: blocksFile}.Run(cmd.Context(), f.Session)
}
