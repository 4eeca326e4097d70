package verify

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// reasonUnread is the Reason of a forget that Terraform does not announce.
const reasonUnread = "the next write drops this record: its object was not found, or its provider cannot be read"

// changesOf returns a plan's changes, and a forget for each stored object that the plan never
// mentions. Terraform skips a resource whose provider it cannot parse, or that has no block and
// that refresh does not find, and reports "No changes".
func changesOf(plan *tfrun.Plan, in tfrun.Input) []tfrun.Change {
	if plan.JSON == nil || len(in.Targets) > 0 {
		return plan.Changes
	}
	state, err := statefile.Parse(in.State)
	if err != nil {
		return plan.Changes
	}
	seen := map[statefile.Addr]bool{}
	for _, change := range slices.Concat(plan.JSON.ResourceChanges, plan.JSON.ResourceDrift) {
		for _, address := range []string{change.Address, change.PreviousAddress} {
			if addr, err := statefile.ParseAddr(address); err == nil {
				seen[addr] = true
			}
		}
	}
	changes := slices.Clip(plan.Changes)
	for _, o := range state.Objects() {
		if addr := o.Addr(); addr.Mode == statefile.Managed && o.Ref().Deposed == "" && !seen[addr] {
			changes = append(changes, tfrun.Change{Address: addr.String(), Kind: tfrun.KindForget, Reason: reasonUnread})
		}
	}
	return changes
}

// reasonInTransit is the Reason of a forget that would leave an object in neither state.
const reasonInTransit = "this root module does not find the object: check its provider's account and region"

// lostInTransit objects to each received object that the refresh does not find. The plan alone
// would pass: it has the same create as before the object came, or no change at all.
func lostInTransit(plan *tfrun.Plan, received map[string]bool) (findings []Finding) {
	lost := map[string]bool{}
	note := func(changes []tfrun.Change, kind tfrun.Kind) {
		for _, c := range changes {
			if address := storedAddress(c); c.Kind == kind && c.Deposed == "" && received[address] && !lost[address] {
				lost[address] = true
				findings = append(findings, Finding{Change: tfrun.Change{Address: address, Kind: tfrun.KindForget, Reason: reasonInTransit}, Standing: Pending})
			}
		}
	}
	note(plan.Drift, tfrun.KindDestroy)
	note(plan.Changes, tfrun.KindCreate) // old versions report no drift
	return findings
}
