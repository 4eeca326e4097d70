package op

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/provider"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// followProviders rebinds the objects whose provider block lay in a module that has been renamed.
// Left as it is, such a binding fails the first plan after the resource's own block is deleted.
func (d *Draft) followProviders(moves []statefile.Move) {
	rebound, blocks := map[statefile.Addr]string{}, map[string]string{}
	emptied := map[statefile.Module]bool{}
	for _, move := range moves {
		stored := d.Editor.Object(move.To).Provider()
		if !strings.HasPrefix(stored, "module.") {
			continue
		}
		address, err := provider.Parse(stored)
		from, to, home := move.From.Addr.Module.Config(), move.To.Addr.Module.Config(), statefile.Module(address.Module)
		if err != nil || !home.Contains(from) || home.Contains(to) {
			continue
		}
		if _, known := emptied[home]; !known {
			emptied[home] = len(d.Editor.Select(statefile.Addr{Module: home})) == 0
		}
		// The block keeps its place relative to the resource, if the rest of the path shows where that is.
		newHome, fits := strings.CutSuffix("."+string(to), strings.TrimPrefix(string(from), string(home)))
		if address.Module = strings.TrimPrefix(newHome, "."); fits && emptied[home] {
			rebound[move.To.Addr], blocks[stored] = address.String(), address.String()
		}
	}
	if len(rebound) == 0 {
		return
	}
	d.Editor.RebindProviders(func(addr statefile.Addr, stored string) string {
		if moved, ok := rebound[addr]; ok {
			return moved
		}
		return stored
	})
	for _, stored := range slices.Sorted(maps.Keys(blocks)) {
		d.note("The provider block %s is taken to have moved with its module; replace-provider can bind the objects elsewhere.", stored)
	}
}
