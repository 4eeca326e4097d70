package op

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// narrowed returns the draft's relocations, with each that Terraform would not carry out as a whole
// split up: a module into its resources, and then a resource into its instances.
func (d *Draft) narrowed() []tfconfig.Relocation {
	if d.Editor == nil {
		return d.Relocations
	}
	occupied := map[statefile.Addr]bool{}
	for _, o := range d.Editor.Base().Objects() {
		occupied[o.Addr().Resource()], occupied[statefile.Addr{Module: o.Addr().Module}] = true, true
	}
	return d.split(d.split(d.Relocations, occupied), occupied)
}

// split goes one level down. Terraform moves a module or a resource only to an empty place
// that has no other source and does not lie inside it.
func (d *Draft) split(all []tfconfig.Relocation, occupied map[statefile.Addr]bool) (narrower []tfconfig.Relocation) {
	arrivals := map[statefile.Addr]int{}
	for _, r := range all {
		arrivals[r.To]++
	}
	for _, r := range all {
		parts := d.partsOf(r)
		blocked := arrivals[r.To] > 1 || (r.From.Contains(r.To) && r.From.Config() != r.To.Config()) ||
			slices.ContainsFunc(parts, func(part tfconfig.Relocation) bool {
				if r.From.IsModule() {
					return occupied[statefile.Addr{Module: part.To.Module}]
				}
				return occupied[part.To.Resource()]
			})
		if !blocked || len(parts) == 0 || parts[0] == r {
			narrower = append(narrower, r)
			continue
		}
		d.noteOnce("Terraform cannot merge or nest a whole resource or module, so the blocks name the parts that this workspace has.")
		narrower = append(narrower, parts...)
	}
	return narrower
}

// partsOf returns the moves of a module's managed resources, or else of the instances that r takes.
func (d *Draft) partsOf(r tfconfig.Relocation) (parts []tfconfig.Relocation) {
	for _, o := range d.Editor.Base().Select(r.From) {
		to, _, moves := place(o.Addr(), r.From, r.To)
		switch {
		case !moves || to.Mode == statefile.Data || d.Editor.Object(statefile.Ref{Addr: to, Deposed: o.Ref().Deposed}) == nil:
		case r.From.IsModule():
			parts = append(parts, tfconfig.Relocation{From: o.Addr().Resource(), To: to.Resource()})
		default:
			parts = append(parts, tfconfig.Relocation{From: o.Addr(), To: to})
		}
	}
	return slices.Compact(parts)
}
