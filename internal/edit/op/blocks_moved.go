package op

import (
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// MovedBlocks states the draft's moves as configuration. Terraform follows such blocks
// from one to the next, so a move to an address that another one leaves cannot be stated.
func (d *Draft) MovedBlocks() ([]tfconfig.Block, error) {
	relocations := d.narrowed()
	sources := routes{}
	origins := routes{}
	for _, r := range relocations {
		sources[r.From] = r.To
		origins[r.To] = r.From
	}
	if addr, ok := d.refilled(); ok {
		return nil, shiftError(addr)
	}
	var blocks []tfconfig.Block
	for _, r := range relocations {
		if _, leaves := sources[r.To]; leaves {
			return nil, shiftError(r.To)
		}
		if r.From.Mode == statefile.Data {
			d.noteOnce("Data sources need no moved block: they are read again.")
			continue
		}
		blocks = append(blocks, tfconfig.Block{Type: "moved", Attrs: []tfconfig.Attr{
			{Name: "from", Value: tfconfig.Expr(r.From.String())}, {Name: "to", Value: tfconfig.Expr(r.To.String())},
		}})
	}
	for _, r := range d.Relocations { // Parts leave out an object that a later move took elsewhere.
		sources[r.From] = r.To
	}
	// An earlier block may lead to the source, so a move is known by either end.
	d.expect(func(c tfplan.Change) bool {
		return c.Kind == tfplan.KindMove && (sources.takes(c.StoredAddr) || origins.takes(c.Addr))
	})
	d.avert(func(c tfplan.Change) bool {
		lost := (c.Kind == tfplan.KindDestroy || c.Kind == tfplan.KindForget) && c.Deposed == ""
		return lost && (sources.takes(c.Addr) || sources.takes(c.StoredAddr))
	})
	return blocks, nil
}

// routes maps one end of each relocation to the other.
type routes map[statefile.Addr]statefile.Addr

// takes reports whether a route starts at the instance at addr.
func (all routes) takes(addr statefile.Addr) bool {
	_, taken := all.follow(addr)
	return taken
}

// follow returns where a route takes the instance at addr, or else addr and false.
func (all routes) follow(addr statefile.Addr) (statefile.Addr, bool) {
	for _, from := range scopesAround(addr) {
		if to, stated := all[from]; stated {
			if moved, _, moves := place(addr, from, to); moves {
				return moved, true
			}
		}
	}
	return addr, false
}

// scopesAround returns every address by which a block can name the instance at addr.
func scopesAround(addr statefile.Addr) []statefile.Addr {
	scopes := []statefile.Addr{addr, addr.Resource()}
	var module statefile.Module
	for _, step := range addr.Module.Steps() {
		call := module.Child(step.Name, statefile.Key{})
		module = module.Child(step.Name, step.Key)
		scopes = append(scopes, statefile.Addr{Module: call}, statefile.Addr{Module: module})
	}
	return scopes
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
	return errNoBlock("moved blocks cannot swap or shift addresses: %s is both a source and a destination", addr)
}
