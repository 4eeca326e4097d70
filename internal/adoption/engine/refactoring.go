package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// refuseRefactored fails each object whose address a moved or removed block has a use for.
// Where a move fills it, Terraform skips the import, and a plan shows the moved object in its place.
func (b *batch) refuseRefactored() error {
	named := b.where(func(o *object) bool { return !o.unnamed && o.occupant == nil })
	if len(named) == 0 {
		return nil
	}
	arriving := b.arrivals()
	removed := map[*tfconfig.Module][]statefile.Addr{}
	for _, o := range named {
		if from := cmp.Or(arriving[o.addr], arriving[impliedBy(o.addr)]); from != "" {
			o.fail(fmt.Errorf("%w: a moved block brings %s to this address; choose another", report.ErrManaged, from))
		}
		// A module that cannot be read is reported when the object's block is looked for.
		if to, err := b.config.Destined(o.addr); err == nil && to != o.addr {
			o.fail(fmt.Errorf("a moved block takes this address to %s; adopt it there", to))
		}
		names := moduleNames(o.addr)
		for depth := range len(names) + 1 {
			module, err := b.config.Module(names[:depth])
			if err != nil {
				break
			}
			if _, read := removed[module]; !read {
				if removed[module], err = b.config.Removed(module); err != nil {
					return err
				}
			}
			if slices.ContainsFunc(removed[module], func(from statefile.Addr) bool { return from.Contains(o.addr.Config()) }) {
				o.fail(errors.New("a removed block names this address; delete that block, or choose another address"))
			}
		}
	}
	return nil
}

// arrivals gives the stored address of each object that moved blocks take elsewhere, by its new one.
func (b *batch) arrivals() map[statefile.Addr]string {
	arriving := map[statefile.Addr]string{}
	for _, stored := range b.base.Objects() {
		// A module that is not installed yet has its moves judged by the plan.
		if to, err := b.config.Destined(stored.Addr()); err == nil && to != stored.Addr() {
			arriving[to] = stored.Addr().String()
		}
	}
	return arriving
}
