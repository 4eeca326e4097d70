package statefile

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

var (
	moduleOrder      = []string{"path", "outputs", "resources", "depends_on"}
	legacyEntryOrder = []string{"type", "depends_on", "primary", "tainted", "deposed", "provider"}
)

// legacyWriter writes the modules of a version 1 to 3 state.
type legacyWriter struct {
	*Editor
	// edited holds the objects of the edited resources, by module and instance.
	edited map[Module]map[Addr][]*Object
}

func (e *Editor) writeModules(fields map[string]jsonspan.Rope) error {
	w := legacyWriter{e, map[Module]map[Addr][]*Object{}}
	reach := func(module Module) map[Addr][]*Object {
		if w.edited[module] == nil {
			w.edited[module] = map[Addr][]*Object{}
		}
		return w.edited[module]
	}
	for addr, objects := range e.touched {
		instances := reach(addr.Module)
		for _, o := range objects.sorted() {
			instances[o.ref.Addr] = append(instances[o.ref.Addr], o)
		}
	}
	for stored := range e.emptyProviders {
		reach(stored.addr.Module)
	}
	if len(e.outputs) > 0 {
		reach("")
	}
	if len(w.edited) == 0 {
		return nil
	}

	successors := w.wholeModuleMoves()
	var kept, fresh []sortable[Module]
	var spans []jsonspan.Span
	templates := map[Module]jsonspan.Value{}
	stays := map[Module]bool{}
	for _, module := range e.base.modules {
		stays[module.path] = true
	}
	for i, module := range e.base.modules {
		spans = append(spans, module.span)
		text := module.span.Of(e.base.text)
		if next, moved := successors[module.path]; moved && module.path != "" && !stays[next] && templates[next] == nil && len(w.Select(Addr{Module: module.path})) == 0 {
			templates[next] = text // Its outputs go with it.
			continue
		}
		if _, edited := w.edited[module.path]; edited {
			var err error
			if text, err = w.moduleText(module, text); err != nil {
				return err
			}
			if module.path != "" && isEmptyModule(text) && len(w.Select(Addr{Module: module.path})) == 0 {
				continue
			}
		}
		kept = append(kept, sortable[Module]{jsonspan.Piece{Text: text, Origin: i}, module.path})
	}
	for path := range w.edited {
		if stays[path] {
			continue
		}
		text, err := w.moduleText(&legacyModule{path: path}, w.newModule(path, templates[path]))
		if err != nil {
			return err
		}
		fresh = append(fresh, added(text, path))
	}
	fields["modules"] = e.base.listOf("modules", spans).Rebuild(interleave(kept, fresh, Module.compare), e.base.style.At(moduleDepth-1))
	return nil
}

func isEmptyModule(text jsonspan.Value) bool {
	return len(text.Field("resources").SortedMembers())+len(text.Field("outputs").SortedMembers()) == 0
}

func (w legacyWriter) newModule(path Module, template jsonspan.Value) jsonspan.Value {
	style := w.base.style.At(moduleDepth)
	if template == nil {
		template = style.Format(jsonspan.Value(`{"outputs":{},"resources":{},"depends_on":[]}`))
	}
	names := []string{"root"}
	for _, step := range path.Steps() {
		names = append(names, step.Name)
	}
	template = style.SetField(template, "resources", jsonspan.Value("{}"), moduleOrder)
	return style.SetField(template, "path", style.In().Format(jsonspan.NewStrings(names)), moduleOrder)
}

func (w legacyWriter) moduleText(module *legacyModule, text jsonspan.Value) (jsonspan.Value, error) {
	style := w.base.style.At(moduleDepth)
	instances := maps.Clone(w.edited[module.path])
	list := splitAs(jsonspan.Object, text.Field("resources"))
	var kept, fresh []sortable[string]
	for i, stored := range module.entries {
		piece := list.Piece(i)
		_, edited := w.touched[stored.addr.Resource()]
		if objects := instances[stored.addr]; len(objects) > 0 {
			value, err := w.entryText(objects)
			if err != nil {
				return nil, err
			}
			piece = list.WithValue(i, value)
			delete(instances, stored.addr)
		} else if edited && len(stored.objects) > 0 {
			continue
		} else if provider, rebound := w.emptyProviders[stored]; rebound {
			piece = list.WithValue(i, style.At(legacyEntryDepth).SetField(stored.text, "provider", jsonspan.Quote(provider), legacyEntryOrder))
		}
		kept = append(kept, sortable[string]{piece, list.Key(i)})
	}
	for addr, objects := range instances {
		value, err := w.entryText(objects)
		if err != nil {
			return nil, err
		}
		fresh = append(fresh, added(style.Member(legacyKey(addr), value), legacyKey(addr)))
	}
	if len(list.Items)+len(fresh) > 0 {
		text = style.SetField(text, "resources", list.Rebuild(interleave(kept, fresh, strings.Compare), style.In()).Join(), moduleOrder)
	}
	if module.path == "" && len(w.outputs) > 0 {
		text = style.SetField(text, "outputs", w.editedOutputs(), moduleOrder)
	}
	return text, nil
}

// entryText writes one instance, starting from the entry that its first object came from.
func (w legacyWriter) entryText(objects []*Object) (jsonspan.Value, error) {
	provider, err := sharedProvider(objects)
	if err != nil {
		return nil, err
	}
	style := w.base.style.At(legacyEntryDepth)
	first := objects[0]
	text := first.entry.text
	if first.origin == nil {
		text = style.Format(text)
	}
	set := func(name string, value jsonspan.Value) { text = style.SetField(text, name, value, legacyEntryOrder) }

	primary := jsonspan.Value("null")
	lists := map[string][]jsonspan.Value{}
	for _, o := range objects {
		switch {
		case o.tainted && w.base.version == 1:
			lists["tainted"] = append(lists["tainted"], w.textAt(o, listedDepth))
		case o.ref.Deposed != "":
			lists["deposed"] = append(lists["deposed"], w.textAt(o, listedDepth))
		default:
			primary = w.textAt(o, primaryDepth)
		}
	}
	if !primary.IsNull() || !text.Field("primary").IsNull() {
		set("primary", primary)
	}
	for _, name := range []string{"tainted", "deposed"} {
		stored := text.Field(name)
		if slices.EqualFunc(slices.Collect(stored.Elements()), lists[name], func(a, b jsonspan.Value) bool { return bytes.Equal(a, b) }) {
			continue
		}
		var pieces []jsonspan.Piece
		for _, object := range lists[name] {
			pieces = append(pieces, jsonspan.Piece{Text: object, Origin: jsonspan.New})
		}
		if len(pieces) == 0 && (name == "tainted" || w.base.version == 1) {
			set(name, nil)
		} else {
			set(name, splitAs(jsonspan.Array, stored).Rebuild(pieces, style.In()).Join())
		}
	}
	if provider != first.entry.provider {
		set("provider", jsonspan.Quote(provider))
	}
	if !bytes.Equal(first.localDependencies, first.entry.text.Field("depends_on")) {
		set("depends_on", style.In().Format(first.localDependencies))
	}
	return text, nil
}

func (e *Editor) textAt(o *Object, depth int) jsonspan.Value {
	if int(o.depth) == depth {
		return o.text
	}
	return e.base.style.At(depth).Format(o.text)
}
