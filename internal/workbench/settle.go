package workbench

import (
	"context"

	"github.com/tfsurgeon/tfsurgeon/internal/backend/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/txn"
)

// SettleUnfinished shows approve how each unfinished transaction on a state would be settled, and settles
// those that it approves. Each goes to done: as it ended, or as the forecast if it was not approved.
func SettleUnfinished(ctx context.Context, opts txn.Options, target locate.Target, approve func(forecast txn.Settlement) (bool, error), done func(s txn.Settlement, approved bool)) error {
	pending, err := opts.Journal.Pending()
	if err != nil {
		return err
	}
	for _, record := range pending {
		if !record.Touches(target.Store.Location()) || record.Running {
			continue
		}
		opts.DryRun = true
		settlement, err := txn.Settle(ctx, opts, record, true)
		if err != nil {
			return err
		}
		approved, err := approve(settlement)
		if approved {
			opts.DryRun = false
			settlement, err = txn.Settle(ctx, opts, record, true)
		}
		if err != nil {
			return err
		}
		done(settlement, approved)
	}
	return nil
}
