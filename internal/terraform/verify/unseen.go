package verify

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// reasonUnread is the Reason of a forget that Terraform does not announce.
const reasonUnread = "the next write drops this record: its object was not found, or its provider cannot be read"

// changesWithUnread returns a plan's changes, and a forget for each stored object that the plan never
// mentions. Terraform skips a resource whose provider it cannot parse, or that has no block and
// that refresh does not find, and reports "No changes".
func changesWithUnread(plan *tfplan.Plan, state *statefile.State) []tfplan.Change {
	if plan.JSON == nil {
		return plan.Changes
	}
	seen := map[statefile.Addr]bool{}
	for _, change := range slices.Concat(plan.JSON.ResourceChanges, plan.JSON.ResourceDrift) {
		for _, address := range []string{change.Address, change.PreviousAddress} {
			addr, err := statefile.ParseAddr(address)
			if err == nil {
				seen[addr] = true
			}
		}
	}
	changes := slices.Clip(plan.Changes)
	for _, o := range state.Objects() {
		if isCurrent(o) && !seen[o.Addr()] {
			dropped := tfplan.NewChange(tfplan.KindForget, o.Addr().String(), "")
			dropped.Reason = reasonUnread
			changes = append(changes, dropped)
		}
	}
	return changes
}
