package rescue

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/cloudlist"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/applylog"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Stray is an object that seems to have been made for an address, and that no state which was read manages.
type Stray struct {
	Address string `json:"address"`
	ID      string `json:"id"`
	Reason  string `json:"reason"`
}

// Duplicate is a Stray whose address has another object.
type Duplicate = Stray

// unrecorded reports a creation whose object may stand outside every state. One from an apply
// that ran to its end is in that apply's state, which may be another environment's.
func unrecorded(c applylog.Creation) bool {
	// Without an id Terraform prints a name or a tag, which need not be unique.
	return c.Status == applylog.Completed && !c.Destroyed && !c.Stored && c.ID != "" && c.IDKey == "id"
}

// offered is the index of the attempt whose object is taken for the address's own, or -1.
// A retry that failed, as it does when the name is taken, leaves the earlier object standing.
func offered(attempts []applylog.Creation) int {
	i := len(attempts) - 1
	for i >= 0 && attempts[i].Status == applylog.Failed {
		i--
	}
	if i < 0 || !unrecorded(attempts[i]) {
		return -1
	}
	return i
}

func loggedIDs(log *applylog.Log) map[string]string {
	ids := map[string]string{}
	if log == nil {
		return ids
	}
	for addr, attempts := range log.Creations {
		if i := offered(attempts); i >= 0 {
			ids[addr.String()] = attempts[i].ID
		}
	}
	return ids
}

// findStrays fills in Duplicates and Unplanned. state lacks the entries whose objects are gone.
func (p *Plan) findStrays(state *statefile.State, others *cloudlist.Managed, log *applylog.Log) {
	type object struct{ resourceType, id string }
	accounted := map[object]bool{}
	matched := map[string]bool{}
	remaining := map[string]bool{}
	for _, o := range cmp.Or(p.adopted, p.State).Objects() {
		accounted[object{o.Addr().Type, o.ID()}] = true
	}
	for _, g := range p.Gone {
		accounted[object{g.ref.Addr.Type, g.ID}] = true
	}
	for _, match := range p.Claims.Matches {
		addr, _ := statefile.ParseAddr(match.Address) // It was printed from one.
		matched[match.Address] = true
		accounted[object{addr.Type, match.ID}] = true
		for _, twin := range p.Claims.Twins[match.Address] {
			accounted[object{addr.Type, twin.ID}] = true
			p.Duplicates = append(p.Duplicates, Stray{match.Address, twin.Name(), "it fits this address too, and no state that was read manages it"})
		}
	}
	if log == nil {
		return
	}
	for _, c := range p.Creates {
		remaining[c.Address] = true
	}
	for _, addr := range slices.SortedFunc(maps.Keys(log.Creations), statefile.Addr.Compare) {
		address := addr.String()
		attempts := log.Creations[addr]
		for i, c := range attempts {
			_, elsewhere := others.Find(cloudlist.Object{Type: addr.Type, ID: c.ID})
			switch {
			case !unrecorded(c), elsewhere, accounted[object{addr.Type, c.ID}]:
			case matched[address] && i == offered(attempts): // It is the match, whose import ID may be spelt otherwise.
			case matched[address], state.Object(statefile.Ref{Addr: addr}) != nil:
				p.Duplicates = append(p.Duplicates, Stray{address, c.ID, "the log says that it was created for this address, which has another object"})
			case !remaining[address]:
				p.Unplanned = append(p.Unplanned, Stray{address, c.ID, "the log says that it was created, and neither the state nor the plan has this address"})
			}
		}
	}
}
