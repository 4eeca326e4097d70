package movefinder

import (
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Relocations states the matches as moved blocks would: by module or by resource where all of it moves alike.
func (r *Result) Relocations(state *statefile.State) (relocations []tfconfig.Relocation) {
	votes := map[tfconfig.Relocation]int{}
	for _, m := range r.Matches {
		for _, wide := range m.widenings() {
			votes[wide]++
		}
	}
	whole := map[tfconfig.Relocation]bool{}
	for wide, count := range votes {
		whole[wide] = r.vacates(wide) && len(state.Select(wide.To)) == 0 && count == managedInstances(state.Select(wide.From))
	}
	stated := map[tfconfig.Relocation]bool{}
	for _, m := range r.Matches {
		relocation := tfconfig.Relocation{From: m.from, To: m.to}
		for _, wide := range m.widenings() {
			if whole[wide] {
				relocation = wide
			}
		}
		if !stated[relocation] {
			relocations = append(relocations, relocation)
			stated[relocation] = true
		}
	}
	return relocations
}

// vacates reports whether the source is gone from the configuration, as Terraform demands of a moved block.
func (r *Result) vacates(wide tfconfig.Relocation) bool {
	if wide.From.Contains(wide.To) || wide.To.Contains(wide.From) {
		return false
	}
	// Instances of one block hold the same things, so an emptied one has lost its key.
	return !r.declared[wide.From.Config()] || wide.From.Config() == wide.To.Config()
}

// widenings returns the wider moves that would include p, narrowest first.
func (p pair) widenings() (wider []tfconfig.Relocation) {
	if p.from.Key != p.to.Key {
		return nil
	}
	wider = append(wider, tfconfig.Relocation{From: p.from.Resource(), To: p.to.Resource()})
	if p.from.Name != p.to.Name {
		return wider
	}
	from := slices.Clone(p.from.Module.Steps())
	to := slices.Clone(p.to.Module.Steps())
	for ; len(from) > 0 && len(to) > 0; from, to = from[:len(from)-1], to[:len(to)-1] {
		wider = append(wider, tfconfig.Relocation{From: moduleAt(from), To: moduleAt(to)})
		source := &from[len(from)-1]
		target := &to[len(to)-1]
		if source.Key != target.Key {
			break
		}
		if !source.Key.IsZero() {
			source.Key, target.Key = statefile.Key{}, statefile.Key{}
			wider = append(wider, tfconfig.Relocation{From: moduleAt(from), To: moduleAt(to)})
		}
		if source.Name != target.Name {
			break
		}
	}
	return wider
}

func moduleAt(steps []statefile.ModuleStep) (addr statefile.Addr) {
	for _, step := range steps {
		addr.Module = addr.Module.Child(step.Name, step.Key)
	}
	return addr
}

func managedInstances(objects []*statefile.Object) int {
	instances := map[statefile.Addr]bool{}
	for _, o := range objects {
		if o.Addr().Mode == statefile.Managed {
			instances[o.Addr()] = true
		}
	}
	return len(instances)
}
