package movefinder

import (
	"maps"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// When an item leaves or joins the middle of a count's list, each later object is at its neighbour's key.
// The plan then replaces or updates them all, and shows no destroy and create to pair.

// Shift is one of the moves that put a resource's shifted keys right. They have to be made together.
type Shift struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Retired means that no key wants this object. It makes way, to a key at which the next apply destroys it.
	Retired bool `json:"retired,omitempty"`
}

// findShifts pairs, within each resource, the objects that the plan changes with the values that it plans under other keys.
func findShifts(plan *tfplan.Plan, blocks map[statefile.Addr]map[string]bool) (shifts []Shift) {
	byResource := map[statefile.Addr][]tfplan.Change{}
	for _, change := range plan.Changes {
		if isInstance(change) && !change.Moves() {
			resource := change.Addr.Config()
			byResource[resource] = append(byResource[resource], change)
		}
	}
	for _, resource := range slices.SortedFunc(maps.Keys(byResource), statefile.Addr.Compare) {
		shifts = append(shifts, shiftsAmong(byResource[resource], blocks[resource])...)
	}
	return shifts
}

func shiftsAmong(changes []tfplan.Change, arguments map[string]bool) (shifts []Shift) {
	var stored, planned []*object
	kinds := map[statefile.Addr]tfplan.Kind{}
	for _, change := range changes {
		kinds[change.Addr] = change.Kind
		if rewrites(change.Kind) || change.Kind == tfplan.KindDestroy {
			stored = append(stored, before(change).only(arguments))
		}
		if rewrites(change.Kind) || change.Kind == tfplan.KindCreate {
			planned = append(planned, after(change).only(arguments))
		}
	}
	anyRewritten := slices.ContainsFunc(changes, func(change tfplan.Change) bool { return rewrites(change.Kind) })
	if !anyRewritten || len(changes) < 2 {
		return nil
	}

	var moves []pair
	leaving := map[statefile.Addr]bool{}
	for _, p := range newTable(stored, planned, nil).byValues() {
		// The search has judged each destroy that fits a create.
		if p.from != p.to && (rewrites(kinds[p.from]) || rewrites(kinds[p.to])) {
			moves = append(moves, p)
			leaving[p.from] = true
		}
	}
	slices.SortFunc(moves, func(a, b pair) int { return a.from.Compare(b.from) })

	var spare []statefile.Addr
	for _, p := range moves {
		shifts = append(shifts, Shift{From: p.from.String(), To: p.to.String()})
		if kinds[p.from] == tfplan.KindDestroy {
			spare = append(spare, p.from)
		}
	}
	for _, p := range moves {
		inTheWay := rewrites(kinds[p.to]) && !leaving[p.to]
		if inTheWay && len(spare) > 0 {
			shifts = append(shifts, Shift{From: p.to.String(), To: spare[0].String(), Retired: true})
			spare = spare[1:]
		}
	}
	return shifts
}

func rewrites(kind tfplan.Kind) bool { return kind == tfplan.KindUpdate || kind == tfplan.KindReplace }

// only leaves o with the arguments that its block sets. What the provider computes stays the same in an update, whatever the key.
func (o *object) only(arguments map[string]bool) *object {
	keep := func(tree any) any {
		values, _ := tree.(map[string]any)
		values = maps.Clone(values)
		maps.DeleteFunc(values, func(name string, _ any) bool { return !arguments[name] })
		return values
	}
	return &object{addr: o.addr, values: keep(o.values), unknown: keep(o.unknown), sensitive: o.sensitive}
}
