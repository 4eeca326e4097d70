package repair

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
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
		if len(settlement.Doubled) > 0 {
			done(settlement, false) // There is nothing to approve.
			continue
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

// DoubledAdvice says how to leave each doubled object in one state. It is "" if there are none.
func DoubledAdvice(s txn.Settlement) string {
	if len(s.Doubled) == 0 {
		return ""
	}
	var sources, destinations []txn.Whereabouts
	for _, d := range s.Doubled {
		sources = append(sources, d.Source)
		destinations = append(destinations, d.Destination)
	}
	return "Keep each object in one state, and its block in that root module. To finish the move:\n" + forgetCommands(sources) +
		"To take it back:\n" + forgetCommands(destinations) + "Then run `tfsurgeon repair` again."
}

// forgetCommands gives a line for each state, and one for each deposed object.
func forgetCommands(places []txn.Whereabouts) string {
	var text strings.Builder
	write := func(state journal.State, arguments ...string) {
		where := []string{"--state", cmp.Or(state.URL, state.Location)}
		if state.RootDir != "" {
			where = []string{"-C", state.RootDir, "--workspace", cmp.Or(state.Workspace, "default")}
		}
		fmt.Fprintf(&text, "  %s\n", termtext.Command(slices.Concat([]string{"tfsurgeon", "rm"}, arguments, where)...))
	}
	var states []journal.State
	addresses := map[string][]string{}
	for _, place := range places {
		if place.Ref.Deposed != "" {
			write(place.State, place.Ref.Addr.String(), "--deposed", place.Ref.Deposed)
			continue
		}
		if addresses[place.State.Location] == nil {
			states = append(states, place.State)
		}
		addresses[place.State.Location] = append(addresses[place.State.Location], place.Ref.Addr.String())
	}
	for _, state := range states {
		write(state, addresses[state.Location]...)
	}
	return text.String()
}
