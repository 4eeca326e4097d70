package op

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// noteCutDependencies names, by their addresses in the source, the dependencies whose ends are now in different states.
func (d *Draft) noteCutDependencies(source *statefile.State, moves []statefile.Move) {
	type end struct {
		name  string
		moves bool
	}
	moving := leaving(moves)
	ends := map[end]bool{}
	for _, o := range source.Objects() {
		ends[end{o.Addr().Config().String(), moving[o.Ref()]}] = true
		for _, module := range callsAround(o.Addr()) { // Old states depend on whole modules.
			ends[end{string(module), moving[o.Ref()]}] = true
		}
	}
	cut := map[string]bool{}
	for _, o := range source.Objects() {
		moves := moving[o.Ref()]
		for _, name := range o.Dependencies() {
			if ends[end{name, !moves}] && !ends[end{name, moves}] {
				format := "  %s (stays) on %s (moves)"
				if moves {
					format = "  %s (moves) on %s (stays)"
				}
				cut[termtext.Line(fmt.Sprintf(format, o.Addr().Config(), name))] = true
			}
		}
	}
	if len(cut) > 0 {
		d.note("These dependencies would cross states, and are dropped. Terraform no longer orders them:\n%s", strings.Join(slices.Sorted(maps.Keys(cut)), "\n"))
	}
}

// noteArrivals says what the added objects may run into in the destination.
func (d *Draft) noteArrivals(to *Draft, added []statefile.Move) {
	arrived := map[statefile.Ref]bool{}
	modules := map[statefile.Module]bool{}
	bindings := map[string]bool{}
	for _, move := range added {
		arrived[move.To] = true
	}
	var arrivals []*statefile.Object
	for _, o := range to.Editor.Select(statefile.Addr{}) {
		for _, module := range callsAround(o.Addr()) {
			modules[module] = true
		}
		if arrived[o.Ref()] {
			arrivals = append(arrivals, o)
			bindings[o.Provider()] = true
		}
	}
	var shared []string
	namesakes := to.catalog().ids.twins(arrivals, arrived)
	for _, o := range arrivals {
		if twin := namesakes[o]; twin != nil {
			shared = append(shared, fmt.Sprintf("%s and %s", o.Ref(), twin.Ref()))
		}
	}
	if len(shared) > 0 {
		d.note("These share an ID in the destination, which may now manage one object twice: %s.", termtext.Some(shared, mostListed))
	}
	for _, stored := range slices.Sorted(maps.Keys(bindings)) {
		address, err := provideraddr.Parse(stored)
		if home := statefile.Module(address.Module); err == nil && home != "" && !modules[home] {
			d.note("Moved objects are bound to %s, but the destination has nothing in %s. Unless its configuration has that provider block, bind them to another with replace-provider.", stored, home)
		}
	}
	keys := Draft{Editor: to.Editor}
	keys.noteMixedKeys(added)
	d.Notes = append(d.Notes, keys.Notes...)
}
