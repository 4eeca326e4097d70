package tfconfig

import (
	"strings"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Destined returns the address to which moved blocks take an object, or addr if none does.
func (c *Config) Destined(addr statefile.Addr) (statefile.Addr, error) {
	seen := map[statefile.Addr]bool{}
	const longestChain = 100 // blocks that nest an address in itself never end
	for !seen[addr] && len(seen) < longestChain {
		seen[addr] = true
		var err error
		if addr, err = c.nextMove(addr); err != nil {
			return addr, err
		}
	}
	return addr, nil
}

// Removed lists the resources and modules that the removed blocks of one module name.
func (c *Config) Removed(m *Module) (all []statefile.Addr, err error) {
	prefix := ""
	for _, name := range m.path {
		prefix += "module." + name + "."
	}
	blocks, err := c.blocks(m, "removed")
	for _, block := range blocks {
		if from, err := statefile.ParseAddr(prefix + endsOf(block).From); err == nil {
			all = append(all, from)
		}
	}
	return all, err
}

// nextMove applies one block of the object's module or of one above it, or returns addr.
func (c *Config) nextMove(addr statefile.Addr) (statefile.Addr, error) {
	holders := []statefile.Module{""}
	for i, step := range addr.Module.Steps() {
		holders = append(holders, holders[i].Child(step.Name, step.Key))
	}
	for _, holder := range holders {
		moves, err := c.movesIn(holder)
		if err != nil {
			return addr, err
		}
		prefix := ""
		if holder != "" {
			prefix = string(holder) + "."
		}
		relative := strings.TrimPrefix(addr.String(), prefix)
		for _, move := range moves {
			if moved, ok := move.apply(relative); ok {
				if to, err := statefile.ParseAddr(prefix + moved); err == nil {
					return to, nil
				}
			}
		}
	}
	return addr, nil
}

func (c *Config) movesIn(address statefile.Module) (_ []Move, err error) {
	m, err := c.ModuleAt(address)
	if m == nil {
		return nil, err
	}
	if _, read := c.moves[m]; !read {
		c.moves[m], err = c.Moves(m)
	}
	return c.moves[m], err
}

// apply takes an address that is relative to the block's module.
func (move Move) apply(address string) (string, bool) {
	rest, ok := strings.CutPrefix(address, move.From)
	// A block with a key on either side moves one instance, and otherwise all of them.
	allInstances := !strings.HasSuffix(move.From, "]") && !strings.HasSuffix(move.To, "]")
	if !ok || (rest != "" && rest[0] != '.' && (rest[0] != '[' || !allInstances)) {
		return "", false
	}
	return move.To + rest, true
}
