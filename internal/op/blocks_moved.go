package op

import (
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/hcledit"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// MovedBlocks states the draft's moves as configuration. Terraform follows such blocks
// from one to the next, so a move to an address that another one leaves cannot be stated.
func (d *Draft) MovedBlocks() ([]hcledit.Block, error) {
	sources := map[statefile.Addr]bool{}
	for _, r := range d.Relocations {
		sources[r.From] = true
	}
	if addr, ok := d.refilled(); ok {
		return nil, shiftError(addr)
	}
	var blocks []hcledit.Block
	for _, r := range d.Relocations {
		if sources[r.To] {
			return nil, shiftError(r.To)
		}
		if r.From.Mode == statefile.Data {
			continue // It is read again.
		}
		blocks = append(blocks, hcledit.Block{Type: "moved", Attrs: []hcledit.Attr{
			{Name: "from", Value: hcledit.Expr(r.From.String())}, {Name: "to", Value: hcledit.Expr(r.To.String())},
		}})
	}
	return blocks, nil
}

// refilled finds an instance that one move leaves and another takes, however wide the two are.
func (d *Draft) refilled() (statefile.Addr, bool) {
	if d.Editor == nil {
		return statefile.Addr{}, false
	}
	for _, r := range d.Relocations {
		for _, o := range d.Editor.Base().Select(r.From) {
			if _, _, leaves := place(o.Addr(), r.From, r.To); leaves && d.Editor.Object(o.Ref()) != nil {
				return o.Addr(), true
			}
		}
	}
	return statefile.Addr{}, false
}

func shiftError(addr statefile.Addr) error {
	return fmt.Errorf("moved blocks cannot swap or shift addresses: %s is both a source and a destination; leave out --emit", addr)
}
