package checkup

import (
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/hcledit"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// mover follows a configuration's moved blocks.
type mover struct {
	config *hcledit.Config
	moves  map[*hcledit.Module][]hcledit.Move
}

// rehomed reports an object that moved blocks take to a resource block, whose provider plans then use.
func (m *mover) rehomed(addr statefile.Addr) (bool, error) {
	seen := map[statefile.Addr]bool{}
	const longestChain = 100 // blocks that nest an address in itself never end
	for !seen[addr] && len(seen) < longestChain {
		seen[addr] = true
		var err error
		if addr, err = m.next(addr); err != nil {
			return false, err
		}
	}
	if len(seen) == 1 {
		return false, nil
	}
	module, err := moduleAt(m.config, addr.Module)
	return module != nil && module.Resources[addr.Type+"."+addr.Name] != nil, err
}

// next applies one block of the object's module or of one above it, or returns addr.
func (m *mover) next(addr statefile.Addr) (statefile.Addr, error) {
	holders := []statefile.Module{""}
	for i, step := range addr.Module.Steps() {
		holders = append(holders, holders[i].Child(step.Name, step.Key))
	}
	for _, holder := range holders {
		moves, err := m.movesIn(holder)
		if err != nil {
			return addr, err
		}
		for _, move := range moves {
			if to, ok := applyMove(addr, holder, move); ok {
				return to, nil
			}
		}
	}
	return addr, nil
}

func (m *mover) movesIn(address statefile.Module) ([]hcledit.Move, error) {
	module, err := moduleAt(m.config, address)
	if module == nil {
		return nil, err
	}
	if _, read := m.moves[module]; !read {
		m.moves[module], err = m.config.Moves(module)
	}
	return m.moves[module], err
}

func applyMove(addr statefile.Addr, holder statefile.Module, move hcledit.Move) (statefile.Addr, bool) {
	prefix := ""
	if holder != "" {
		prefix = string(holder) + "."
	}
	rest, ok := strings.CutPrefix(addr.String(), prefix+move.From)
	// A block with a key on either side moves one instance, and otherwise all of them.
	allInstances := !strings.HasSuffix(move.From, "]") && !strings.HasSuffix(move.To, "]")
	if !ok || rest != "" && rest[0] != '.' && (rest[0] != '[' || !allInstances) {
		return addr, false
	}
	to, err := statefile.ParseAddr(prefix + move.To + rest)
	return to, err == nil
}
