package op

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/hcledit"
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
// Blocks have no order, so it refuses ops that build on each other.
func (d *Draft) Blocks(ops ...Op) ([]hcledit.Block, error) {
	unmoved := &Draft{Editor: d.Editor.Clone(), Secrets: d.Secrets}
	var remove Remove
	for _, edit := range ops {
		switch edit := edit.(type) {
		case Remove:
			remove.Addresses = append(remove.Addresses, edit.Addresses...)
			remove.AllDeposed = remove.AllDeposed || edit.AllDeposed || edit.Deposed != ""
		case Move:
			if err := d.Apply(edit); err != nil {
				return nil, fmt.Errorf("%w: %w", errEntangled, err)
			}
		default:
			return nil, errors.New("blocks can only move and forget")
		}
	}
	blocks, err := d.MovedBlocks()
	if err != nil || len(remove.Addresses) == 0 {
		return blocks, err
	}
	if remove.AllDeposed {
		return Removal{onlyDeposed: true}.Blocks(d) // It refuses.
	}
	d.index = nil
	before, beforeErr := remove.Resolve(unmoved)
	after, afterErr := remove.Resolve(d)
	if beforeErr != nil || afterErr != nil || !slices.EqualFunc(before.Objects, after.Objects, func(a, b *statefile.Object) bool { return a.Ref() == b.Ref() }) {
		return nil, errEntangled
	}
	removed, err := after.Blocks(d)
	return append(blocks, removed...), err
}

var errEntangled = errors.New("blocks have no order, so they cannot both move and forget at one address")
