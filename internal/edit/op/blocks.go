package op

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// HasBlocks reports whether an op is of a kind that configuration can state.
func HasBlocks(edit Op) bool {
	switch edit.(type) {
	case Move, Remove:
		return true
	}
	return false
}

// Blocks states moves and removals as configuration, in a Draft that has no edits yet.
// Blocks have no order, so it refuses ops that build on each other, short of renaming something again.
func (d *Draft) Blocks(ops ...Op) ([]tfconfig.Block, error) {
	unmoved := &Draft{Editor: d.Editor.Clone(), Secrets: d.Secrets}
	var remove Remove
	var steps [][]tfconfig.Relocation
	for _, edit := range ops {
		switch edit := edit.(type) {
		case Remove:
			remove.Addresses = append(remove.Addresses, edit.Addresses...)
			remove.AllDeposed = remove.AllDeposed || edit.AllDeposed || edit.Deposed != ""
		case Move:
			earlier := len(d.Relocations)
			if err := d.Apply(edit); err != nil {
				return nil, fmt.Errorf("%w: %w", errEntangled, err)
			}
			steps = append(steps, d.Relocations[earlier:])
		default:
			return nil, errors.New("blocks can only move and forget")
		}
	}
	if direct := compose(steps); leadAlike(d.Editor.Base(), direct, steps) {
		d.Relocations = direct
	}
	if len(steps) > 0 && len(d.Relocations) == 0 && len(remove.Addresses) == 0 {
		return nil, errors.New("the moves leave everything where it was, so they need no blocks")
	}
	blocks, err := d.MovedBlocks()
	if err != nil || len(remove.Addresses) == 0 {
		return blocks, err
	}
	if remove.AllDeposed {
		return Removal{onlyDeposed: true}.Blocks(d) // It refuses.
	}
	before, beforeErr := remove.Resolve(unmoved)
	after, afterErr := remove.Resolve(d)
	if beforeErr != nil || afterErr != nil || !slices.EqualFunc(before.Objects, after.Objects, func(a, b *statefile.Object) bool { return a.Ref() == b.Ref() }) {
		return nil, errEntangled
	}
	removed, err := after.Blocks(d)
	return append(blocks, removed...), err
}

var errEntangled = errors.New("blocks have no order, so they cannot both move and forget at one address")

// errNoBlock is an edit that no block can state.
func errNoBlock(format string, args ...any) error {
	return hint.With(fmt.Errorf(format, args...), "To change the state itself, leave out %s.", hint.Emit)
}
