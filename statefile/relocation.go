package statefile

import "slices"

// relocations is where the edits took objects, for the records that point at them.
type relocations struct {
	// instances maps each instance that moved or went to its new address, or to the zero Addr.
	instances map[Addr]Addr
	// resources maps the Config address of each resource that lost an object
	// to all the Config addresses where its objects now are.
	resources map[Addr][]Addr
	// merged holds the Config addresses that now gather objects from several.
	merged []Addr
	// modules remembers what stands for a module now, since many objects can depend on a large one.
	modules map[moduleView][]Addr
}

// moduleView is a module, and the one whose depends_on names it.
type moduleView struct{ named, home Module }

// whereabouts maps each stored object of an edited resource to what it has become, or to nil.
func (e *Editor) whereabouts() map[*Object]*Object {
	now := map[*Object]*Object{}
	for addr := range e.touched {
		for _, old := range e.base.Select(addr) {
			now[old] = nil
		}
	}
	for _, objects := range e.touched {
		for _, o := range objects {
			if o.origin != nil {
				now[o.origin] = o
			}
		}
	}
	return now
}

func (e *Editor) relocations() relocations {
	r := relocations{instances: map[Addr]Addr{}, resources: map[Addr][]Addr{}, modules: map[moduleView][]Addr{}}
	sources := map[Addr]map[Addr]bool{}
	link := func(from, to Addr) {
		if sources[to] == nil {
			sources[to] = map[Addr]bool{}
		}
		sources[to][from] = true
	}
	now := e.whereabouts()
	names := map[string]bool{}
	for old, o := range now {
		from := old.ref.Addr
		to := Addr{}
		if o != nil {
			to = o.ref.Addr
		} else if e.Object(old.ref) != nil && e.Object(old.ref).origin == nil {
			to = from // Another record of it took its place.
		}
		if to != (Addr{}) {
			link(from.Config(), to.Config())
		}
		if from != to && old.ref.Deposed == "" {
			r.instances[from] = to
		}
		if from.Config() != to.Config() {
			r.resources[from.Config()], names[from.Name], names[to.Name] = nil, true, true
		}
	}
	if len(r.resources) == 0 {
		return r
	}
	// Other instances of the same module can keep a Config address alive.
	for _, stored := range e.base.entries {
		if names[stored.addr.Name] && len(stored.objects) > 0 {
			if _, edited := e.touched[stored.addr.Resource()]; !edited {
				link(stored.addr.Config(), stored.addr.Config())
			}
		}
	}
	for to, froms := range sources {
		for from := range froms {
			if targets, affected := r.resources[from]; affected {
				r.resources[from] = append(targets, to)
			}
		}
		if len(froms) > 1 {
			r.merged = append(r.merged, to)
		}
	}
	slices.SortFunc(r.merged, Addr.Compare)
	return r
}

// wholeModuleMoves maps each module instance whose objects all went to one other, to that one.
func (e *Editor) wholeModuleMoves() map[Module]Module {
	successors := map[Module]Module{}
	counts := map[Module]int{}
	for old, o := range e.whereabouts() {
		from := old.ref.Addr.Module
		if o == nil || o.ref.Addr.Module == from {
			continue
		}
		if to, seen := successors[from]; !seen || to == o.ref.Addr.Module {
			successors[from] = o.ref.Addr.Module
			counts[from]++
		}
	}
	for _, run := range e.base.moduleRuns() {
		if counts[run.module] != len(run.objects) {
			delete(successors, run.module)
		}
	}
	return successors
}
