package statefile

import "slices"

// dependencyGraph turns old dependency records into addresses of managed resources.
type dependencyGraph struct {
	managed map[string]bool
	// through holds what a module or a data source stands for.
	through map[string][]string
	// resolved remembers each of those once it is followed.
	resolved map[string][]string
}

func newDependencyGraph(state *State) *dependencyGraph {
	g := &dependencyGraph{managed: map[string]bool{}, through: map[string][]string{}, resolved: map[string][]string{}}
	seen := map[Addr]bool{}
	for _, o := range state.objects {
		addr := o.ref.Addr.Config()
		if addr.Mode == Data {
			g.through[addr.String()] = append(g.through[addr.String()], o.Dependencies()...)
		}
		if seen[addr] {
			continue
		}
		seen[addr] = true
		name := addr.String()
		// Terraform refuses a state with a dependency that it cannot parse.
		g.managed[name] = addr.Mode == Managed && !startsWithDigit(addr.Name)
		var module Module
		for _, step := range addr.Module.Steps() {
			module = module.Child(step.Name, Key{})
			g.through[string(module)] = append(g.through[string(module)], name)
		}
	}
	return g
}

// of returns an object's dependencies as Terraform stores them.
func (g *dependencyGraph) of(o *Object) []string {
	self := o.ref.Addr.Config().String()
	return slices.DeleteFunc(g.resolve(o.Dependencies()), func(name string) bool { return name == self })
}

func (g *dependencyGraph) resolve(names []string) []string {
	var list []string
	for _, name := range names {
		if g.managed[name] {
			list = append(list, name)
			continue
		}
		if _, known := g.resolved[name]; !known {
			g.resolved[name] = nil // ends a cycle
			g.resolved[name] = g.resolve(g.through[name])
		}
		list = append(list, g.resolved[name]...)
	}
	slices.Sort(list)
	return slices.Compact(list)
}
