package op

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Blocks states the removal as configuration, in place of Apply. A removed block takes
// no keys, so it is refused where it would forget an object that was not asked for.
func (r Removal) Blocks(d *Draft) ([]tfconfig.Block, error) {
	switch {
	case d.Editor.Base().Version() < 4:
		return nil, errNoBlock("the Terraform that writes this state's format has no removed blocks; upgrade the state first")
	case r.onlyDeposed:
		return nil, errNoBlock("a removed block cannot name a deposed object")
	case len(r.Outputs) > 0:
		return nil, errNoBlock("a removed block cannot name an output; delete the output block")
	case len(r.Unmanaged) == 0:
		return nil, errNoBlock("a removed block cannot name a data source; delete the data block")
	}
	named := map[statefile.Addr]bool{}
	chosen := map[statefile.Ref]bool{}
	for _, scope := range r.scopes {
		named[scope.Config()] = true
	}
	for _, o := range r.Objects {
		chosen[o.Ref()] = true
	}
	var blocks []tfconfig.Block
	stated := map[statefile.Addr]bool{}
	forgotten := map[string]bool{}
	for _, o := range d.Editor.Select(statefile.Addr{}) {
		from, covered := widestNamed(o.Addr(), named)
		if !covered || o.Addr().Mode == statefile.Data {
			continue
		}
		if !chosen[o.Ref()] {
			return nil, errNoBlock("a removed block cannot name instances, and one for %s would also forget %s; name all of it", from, o.Ref())
		}
		forgotten[o.Addr().String()] = true
		if !stated[from] {
			blocks = append(blocks, removedBlock(from))
			stated[from] = true
		}
	}
	for _, scope := range r.scopes {
		if from := scope.Config(); from != scope && stated[from] {
			d.note("The block for %s has no keys, so it covers every instance in every workspace.", from)
			delete(stated, from)
		}
	}
	if len(r.Unmanaged) < len(r.Objects) {
		d.note("Data sources need no removed block: deleting their data blocks is enough.")
	}
	r.noteUnmanaged(d, "Nothing is destroyed. After the next apply these still exist, and are unmanaged:")
	concerns := func(c tfplan.Change) bool { return forgotten[c.Address] || forgotten[c.PreviousAddress] }
	d.expect(func(c tfplan.Change) bool { return c.Kind == tfplan.KindForget && (concerns(c) || r.names(c.Addr)) })
	d.avert(func(c tfplan.Change) bool { return c.Kind != tfplan.KindForget && concerns(c) })
	return blocks, nil
}

// names reports an instance inside what the user named, which another workspace may have although this one does not.
func (r Removal) names(addr statefile.Addr) bool {
	return slices.ContainsFunc(r.scopes, func(scope statefile.Addr) bool { return scope.Contains(addr) })
}

// widestNamed returns the outermost module around addr, or else its resource, that is among named.
func widestNamed(addr statefile.Addr, named map[statefile.Addr]bool) (statefile.Addr, bool) {
	for _, call := range callsAround(addr) {
		if module := (statefile.Addr{Module: call}); named[module] {
			return module, true
		}
	}
	return addr.Config(), named[addr.Config()]
}

func removedBlock(from statefile.Addr) tfconfig.Block {
	return tfconfig.Block{
		Type:   "removed",
		Attrs:  []tfconfig.Attr{{Name: "from", Value: tfconfig.Expr(from.String())}},
		Blocks: []tfconfig.Block{{Type: "lifecycle", Attrs: []tfconfig.Attr{{Name: "destroy", Value: false}}}},
	}
}
