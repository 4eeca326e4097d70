package op

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// followProviders rebinds the objects whose provider block lay in a module that has been renamed.
// Left as it is, such a binding fails the first plan after the resource's own block is deleted.
func (d *Draft) followProviders(moves []statefile.Move) error {
	blocks := map[string]bool{}
	emptied := map[statefile.Module]bool{}
	for _, move := range moves {
		stored := d.Editor.Object(move.To).Provider()
		if !strings.HasPrefix(stored, "module.") {
			continue
		}
		address, err := provideraddr.Parse(stored)
		from := move.From.Addr.Module.Config()
		to := move.To.Addr.Module.Config()
		home := statefile.Module(address.Module)
		if err != nil || !home.Contains(from) || home.Contains(to) {
			continue
		}
		if _, known := emptied[home]; !known {
			emptied[home] = d.catalog().isEmpty(home)
		}
		// The block keeps its place relative to the resource, if the rest of the path shows where that is.
		newHome, fits := strings.CutSuffix("."+string(to), strings.TrimPrefix(string(from), string(home)))
		if !fits || !emptied[home] {
			continue
		}
		address.Module = strings.TrimPrefix(newHome, ".")
		if err := d.Editor.SetProvider(move.To, address.String()); err != nil {
			return err
		}
		blocks[stored] = true
	}
	for _, stored := range slices.Sorted(maps.Keys(blocks)) {
		d.note("The provider block %s is taken to have moved with its module; replace-provider can bind the objects elsewhere.", stored)
	}
	return nil
}
