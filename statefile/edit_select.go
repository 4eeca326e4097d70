package statefile

import (
	"maps"
	"slices"
)

// Select returns the objects that addr contains after the edits so far, in order. The zero Addr selects all.
func (e *Editor) Select(addr Addr) []*Object {
	if addr.IsModule() {
		return e.selectModule(addr.Module)
	}
	objects, edited := e.touched[addr.Resource()]
	if !edited {
		return slices.Clone(e.base.Select(addr))
	}
	if addr.Key.IsZero() {
		return objects.sorted()
	}
	var found []*Object
	for _, deposed := range append([]string{""}, e.deposedKeys[addr]...) {
		if o := objects[slot{addr.Key, deposed}]; o != nil {
			found = append(found, o)
		}
	}
	sortObjects(found)
	return slices.Compact(found)
}

func (e *Editor) selectModule(module Module) []*Object {
	var found []*Object
	for _, o := range e.base.Select(Addr{Module: module}) {
		if _, touched := e.touched[o.ref.Addr.Resource()]; !touched {
			found = append(found, o)
		}
	}
	for _, resource := range e.touchedIn[module] {
		found = slices.AppendSeq(found, maps.Values(e.touched[resource]))
	}
	sortObjects(found)
	return found
}

// Edited returns each place at which an edit has stored or removed an object, oldest first and with repeats.
// The list only grows, so an index of the objects can follow it. It must not be modified.
func (e *Editor) Edited() []Ref { return slices.Clip(e.edited) }

// touch returns the objects of addr's resource, in a table that can be changed.
func (e *Editor) touch(addr Addr) resourceObjects {
	resource := addr.Resource()
	if objects, ok := e.touched[resource]; ok {
		return objects
	}
	objects := resourceObjects{}
	e.touched[resource] = objects
	for _, o := range e.base.Select(resource) {
		e.place(objects, o)
	}
	for _, module := range resource.Module.containers() {
		e.touchedIn[module] = append(e.touchedIn[module], resource)
	}
	return objects
}

func (e *Editor) place(objects resourceObjects, o *Object) {
	at := slotOf(o.ref)
	if at.deposed != "" && objects[at] == nil {
		e.deposedKeys[o.ref.Addr] = append(e.deposedKeys[o.ref.Addr], at.deposed)
	}
	objects[at] = o
}

func (e *Editor) put(o *Object) {
	e.place(e.touch(o.ref.Addr), o)
	e.edited = append(e.edited, o.ref)
}

func (e *Editor) drop(ref Ref) {
	delete(e.touch(ref.Addr), slotOf(ref))
	e.edited = append(e.edited, ref)
}

// cloneLists copies a map so that appending to a list of one copy leaves the other alone.
func cloneLists[K comparable, V any](lists map[K][]V) map[K][]V {
	clone := make(map[K][]V, len(lists))
	for key, list := range lists {
		clone[key] = slices.Clip(list)
	}
	return clone
}
