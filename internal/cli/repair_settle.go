package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/backend/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/internal/txn"
)

type settledDocument struct {
	Transaction string `json:"transaction"`
	Status      string `json:"status"`
	Outcome     string `json:"outcome"`
}

// settleUnfinished says how each unfinished transaction on the state would be settled, asks, and settles it.
func (f *factory) settleUnfinished(cmd *cobra.Command, flags *writeFlags, target locate.Target) ([]settledDocument, error) {
	ctx, settled := cmd.Context(), []settledDocument{}
	opts, err := f.txnOptions(cmd, flags)
	if err != nil {
		return nil, err
	}
	pending, err := opts.Journal.Pending()
	if err != nil {
		return nil, err
	}
	for _, record := range pending {
		if !record.Touches(target.Store.Location()) || record.Running {
			continue
		}
		opts.DryRun = true
		settlement, err := txn.Settle(ctx, opts, record, true)
		if err != nil {
			return settled, err
		}
		fmt.Fprintln(f.screen(), render.Line(settlement.String()))
		proceed, err := f.approve(ctx, flags)
		if proceed {
			opts.DryRun = false
			if settlement, err = txn.Settle(ctx, opts, record, true); err == nil {
				fmt.Fprintln(f.screen(), render.Line(settlement.String()))
			}
		}
		if err != nil {
			return settled, err
		}
		settled = append(settled, settledDocument{record.ID, string(settlement.Record.Status), settlement.Outcome})
	}
	return settled, nil
}
