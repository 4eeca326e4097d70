package statefile

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

// followDependencies rewrites the dependency records of all objects, in one pass.
func (e *Editor) followDependencies(moves relocations) {
	e.followInstanceDependencies(moves)
	if len(moves.resources) == 0 {
		return
	}
	renamed := make(map[string][]string, len(moves.resources))
	for from, targets := range moves.resources {
		texts := make([]string, len(targets))
		for i, to := range targets {
			texts[i] = to.String()
		}
		renamed[from.String()] = texts
	}
	var rewritten []*Object
	e.each(func(o *Object) {
		if o.origin == nil || o.ownDependencies {
			return
		}
		edited := o
		if mentionsAny(o.dependencies, renamed) {
			var list []string
			for _, text := range o.dependencies.Strings() {
				if targets, ok := renamed[text]; ok {
					list = append(list, targets...)
				} else {
					list = append(list, text)
				}
			}
			edited = e.withDependencies(o, list)
		}
		edited = e.followLocalDependencies(edited, moves)
		if edited != o {
			rewritten = append(rewritten, edited)
		}
	})
	for _, o := range rewritten {
		e.put(o)
	}
	e.breakCycles(moves.merged)
}

// each visits every object, in no order.
func (e *Editor) each(visit func(*Object)) {
	for _, stored := range e.base.entries {
		if _, edited := e.touched[stored.addr.Resource()]; !edited {
			for _, o := range stored.objects {
				visit(o)
			}
		}
	}
	for _, objects := range e.touched {
		for _, o := range objects {
			visit(o)
		}
	}
}

func mentionsAny(list jsonspan.Value, names map[string][]string) bool {
	for element := range list.Elements() {
		if _, ok := names[string(element.Unquoted())]; ok {
			return true
		}
	}
	return false
}

// withDependencies stores a list as Terraform does: sorted, without the object's own resource, and not at all if empty.
func (e *Editor) withDependencies(o *Object, list []string) *Object {
	self := o.ref.Addr.Config().String()
	slices.Sort(list)
	list = slices.DeleteFunc(slices.Compact(list), func(text string) bool { return text == self })
	switch {
	case slices.Equal(list, o.dependencies.Strings()):
		return o
	case len(list) == 0:
		return e.withField(o, "dependencies", nil)
	}
	return e.withField(o, "dependencies", e.styleOf(o).In().Format(jsonspan.NewStrings(list)))
}

// breakCycles drops the records by which gathering resources under one name made a cycle: Terraform could not order a destroy.
func (e *Editor) breakCycles(merged []Addr) {
	if len(merged) == 0 || e.base.legacy() {
		return
	}
	members := map[string][]*Object{}
	e.each(func(o *Object) {
		if o.dependencies != nil {
			name := o.ref.Addr.Config().String()
			members[name] = append(members[name], o)
		}
	})
	for _, addr := range merged {
		goal := addr.String()
		leadsBack := map[string]bool{goal: true}
		var reaches func(string) bool
		reaches = func(name string) bool {
			if known, ok := leadsBack[name]; ok {
				return known
			}
			leadsBack[name] = false
			leadsBack[name] = slices.ContainsFunc(members[name], func(o *Object) bool { return slices.ContainsFunc(o.dependencies.Strings(), reaches) })
			return leadsBack[name]
		}
		for i, o := range members[goal] {
			if list := o.dependencies.Strings(); slices.ContainsFunc(list, reaches) {
				members[goal][i] = e.withDependencies(o, slices.DeleteFunc(list, reaches))
				e.put(members[goal][i])
			}
		}
	}
}

// followInstanceDependencies rewrites OpenTofu's depends_on, which names instances, and so follows a change of key too.
func (e *Editor) followInstanceDependencies(moves relocations) {
	if len(moves.instances) == 0 {
		return
	}
	var rewritten []*Object
	e.each(func(o *Object) {
		if o.localDependencies == nil || o.origin == nil || !o.entry.absoluteDependsOn {
			return
		}
		stored := o.localDependencies.Strings()
		var list []string
		for _, text := range stored {
			addr, _ := ParseAddr(text) // What does not parse has not moved.
			to, moved := moves.instances[addr]
			switch {
			case !moved:
				list = append(list, text)
			case to != (Addr{}) && to != o.ref.Addr:
				list = append(list, to.String())
			}
		}
		if slices.Equal(list, stored) {
			return
		}
		var value jsonspan.Value
		if len(list) > 0 {
			slices.Sort(list)
			value = e.styleOf(o).In().Format(jsonspan.NewStrings(slices.Compact(list)))
		}
		rewritten = append(rewritten, e.withField(o, "depends_on", value))
	})
	for _, o := range rewritten {
		e.put(o)
	}
}

// parseDependsOn reads an element of the object's depends_on as a Config address.
func (o *Object) parseDependsOn(text string) (Addr, bool) {
	if !o.entry.absoluteDependsOn {
		return parseLocalDependency(o.entry.addr.Module, text)
	}
	addr, err := ParseAddr(text)
	return addr.Config(), err == nil
}

// parseLocalDependency reads an element of depends_on, such as "a.b.*" or "module.m", as a Config address.
func parseLocalDependency(module Module, text string) (Addr, bool) {
	text, _, _ = strings.Cut(text, "[")
	parts := strings.Split(text, ".")
	addr := Addr{Module: module.Config(), Mode: Managed}
	if parts[0] == "data" {
		addr.Mode = Data
		parts = parts[1:]
	}
	switch {
	case len(parts) < 2 || parts[0] == "var" || parts[0] == "local" || parts[0] == "":
		return Addr{}, false
	case parts[0] == "module":
		return Addr{Module: addr.Module.Child(parts[1], Key{})}, true
	}
	addr.Type = parts[0]
	addr.Name = parts[1]
	return addr, true
}

// followLocalDependencies rewrites depends_on, which can name only a module's own resources and the modules it calls.
func (e *Editor) followLocalDependencies(o *Object, moves relocations) *Object {
	stored := o.localDependencies.Strings()
	if len(stored) == 0 || o.entry.absoluteDependsOn {
		return o
	}
	var list []string
	for _, text := range stored {
		target, ok := parseLocalDependency(o.entry.addr.Module, text)
		targets := e.successorsOf(target, o.ref.Addr.Module, moves)
		if !ok || (slices.Equal(targets, []Addr{target}) && o.entry.addr.Module == o.ref.Addr.Module) {
			list = append(list, text)
			continue
		}
		for _, to := range targets {
			if local, ok := localName(o.ref.Addr, to); ok {
				if strings.HasSuffix(text, ".*") && !strings.HasPrefix(local, "module.") {
					local += ".*"
				}
				list = append(list, local)
			}
		}
	}
	if slices.Equal(list, stored) {
		return o
	}
	slices.Sort(list)
	value := jsonspan.NewStrings(slices.Compact(list))
	if o.version == 4 {
		return e.withField(o, "depends_on", e.styleOf(o).In().Format(value))
	}
	edited := *o
	edited.localDependencies = value
	return &edited
}

// successorsOf returns the Config addresses that now stand for a resource or a module, as seen from the module home.
func (e *Editor) successorsOf(target Addr, home Module, moves relocations) []Addr {
	if targets, affected := moves.resources[target]; affected {
		return targets
	}
	if !target.IsModule() || target.Module == "" {
		return []Addr{target}
	}
	view := moduleView{target.Module, home}
	targets, known := moves.modules[view]
	if !known {
		targets = onePerLocalName(home, e.successorsOfModule(target, moves))
		moves.modules[view] = targets
	}
	return targets
}

// onePerLocalName keeps one of the targets that depends_on would spell alike.
func onePerLocalName(home Module, targets []Addr) []Addr {
	seen := map[string]bool{}
	return slices.DeleteFunc(targets, func(target Addr) bool {
		name, _ := localName(Addr{Module: home}, target)
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

func (e *Editor) successorsOfModule(target Addr, moves relocations) []Addr {
	var targets []Addr
	affected := false
	for _, o := range e.base.Select(target) {
		moved, ok := moves.resources[o.ref.Addr.Config()]
		affected = affected || ok
		if !ok {
			moved = []Addr{target}
		}
		targets = append(targets, moved...)
	}
	if !affected {
		return []Addr{target}
	}
	return targets
}

// localName spells target as the resource at addr would in depends_on, if it can.
func localName(addr, target Addr) (string, bool) {
	home := addr.Module.Config()
	switch {
	case target == addr.Config() || !home.Contains(target.Module):
		return "", false
	case target.Module != home:
		return "module." + target.Module.Steps()[len(home.Steps())].Name, true
	}
	target.Module = ""
	return target.String(), !target.IsModule()
}
