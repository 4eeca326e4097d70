package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/repair"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

type settledDocument struct {
	Transaction string `json:"transaction"`
	Status      string `json:"status"`
	Outcome     string `json:"outcome"`
	// InBothStates are the objects, by their address in the source, that keep the transaction open.
	InBothStates []string `json:"in_both_states,omitempty"`

	advice string
}

// settleUnfinished says how each unfinished transaction on the state would be settled, asks, and settles it.
func (f *factory) settleUnfinished(cmd *cobra.Command, flags *writeFlags, target locate.Target) (settled []settledDocument, _ error) {
	ctx := cmd.Context()
	opts, err := f.txnOptions(cmd, flags)
	if err != nil {
		return nil, err
	}
	err = repair.SettleUnfinished(ctx, opts, target, func(forecast txn.Settlement) (bool, error) {
		fmt.Fprintln(f.screen(), termtext.Line(forecast.String()))
		return f.approve(ctx, flags)
	}, func(s txn.Settlement, approved bool) {
		if approved || len(s.Doubled) > 0 {
			fmt.Fprintln(f.screen(), termtext.Line(s.String()))
		}
		document := settledDocument{Transaction: s.Record.ID, Status: string(s.Record.Status), Outcome: s.Outcome, advice: repair.DoubledAdvice(s)}
		for _, d := range s.Doubled {
			document.InBothStates = append(document.InBothStates, d.Source.Ref.String())
		}
		settled = append(settled, document)
	})
	return settled, err
}
