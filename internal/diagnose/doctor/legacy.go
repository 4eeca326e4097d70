package doctor

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// legacyEntry is a member of the resources of a module, in versions 1 to 3.
type legacyEntry struct {
	item                     jsonspan.Item
	addr                     statefile.Addr // with no Type if the key does not parse
	firstFinding, endFinding int
}

func (w *walker) legacyModule(seen map[string]*record) {
	r := &record{shape: legacyModuleShape}
	from := len(w.findings)
	outputs := map[string]jsonspan.Item{}
	var entries []legacyEntry
	w.read(r, func(name string) {
		switch name {
		case "outputs":
			w.outputs(outputs)
		case "depends_on":
			w.localDependencies()
		case "resources":
			for key := range w.cursor.Members() {
				if w.isRecord("a resource", key) {
					entries = append(entries, w.legacyResource(key))
				}
			}
		}
	})
	w.require(r, "resources")
	module, valid := w.legacyPath(r)
	if earlier := seen[string(module)]; valid && earlier != nil {
		w.report(DuplicateModule, Error, r.span, "the module is listed twice, as a merge or a paste leaves it").
			safe("Join the two entries.", jsonspan.Remove(w.text, earlier.span), w.joinModules(earlier, r))
	}
	if valid {
		seen[string(module)] = r
	}
	w.checkLegacyEntries(module, entries)
	w.label(w.findings[from:], string(module))
}

// joinModules gives last the fields of first too. The next pass joins those that it then has twice.
func (w *walker) joinModules(first, last *record) jsonspan.Patch {
	text := w.style.At(first.depth).SetField(w.of(first.span), "path", nil, nil)
	both := slices.Concat(text, w.of(last.span))
	return jsonspan.Patch{Span: last.span, Text: jsonspan.Absorb(both, jsonspan.Span{Start: len(text), End: len(both)}, jsonspan.Span{End: len(text)}).Text}
}

func (w *walker) legacyPath(r *record) (module statefile.Module, valid bool) {
	path := w.value(r, "path")
	at := w.place(r, "path")
	names := path.Strings()
	set := func(names ...string) jsonspan.Patch {
		return w.set(r, "path", w.style.At(r.depth+1).Format(jsonspan.NewStrings(names)))
	}
	switch {
	case (path.Kind() != arrayKind && !path.IsNull()) || slices.ContainsFunc(names, func(name string) bool { return !isOldName(name) }):
		w.report(BadModule, Error, at, "a module's path must be a list of names")
		return "", false
	case len(names) == 0 && w.version == 1:
		return "", true
	case len(names) == 0 || names[0] != "root":
		f := w.report(BadModule, Error, at, `a module's path does not start with "root"`)
		if len(names) > 0 && isSlip(names[0], "root") {
			f.safe(`Spell it "root".`, set(slices.Concat([]string{"root"}, names[1:])...))
		} else {
			f.choose("Say where the module is.", option("under-root", `put "root" in front of the path`, set(slices.Concat([]string{"root"}, names)...)))
		}
		return "", false
	}
	for _, name := range names[1:] {
		module = module.Child(name, statefile.Key{})
	}
	if !hasValidSteps(module) {
		w.report(BadModule, Warning, at, "a module's name does not start with a letter or an underscore, so Terraform 0.12 and later refuse the state").
			Cure = "Rename the module in the configuration, and in the state with `tfsurgeon mv`."
	}
	return module, true
}

func (w *walker) legacyResource(key jsonspan.Span) legacyEntry {
	r := record{shape: legacyResourceShape}
	e := legacyEntry{firstFinding: len(w.findings)}
	w.read(&r, func(name string) {
		switch name {
		case "depends_on":
			w.localDependencies()
		case "primary":
			w.legacyObject()
		case "deposed", "tainted":
			w.records("an object", w.legacyObject)
		}
	})
	e.item = jsonspan.Item{Key: key, Value: r.span}
	e.addr = w.legacyKey(key)
	tainted := w.value(&r, "tainted").Index(0) != nil
	if !tainted && w.value(&r, "deposed").Index(0) == nil {
		w.require(&r, "primary")
	}
	if tainted {
		w.report(TaintedList, Warning, r.item("tainted").Key, `the resource has a "tainted" list, which only Terraform 0.6 and older keep`).
			Cure = "Run `tfsurgeon upgrade`, which keeps those objects, before a later Terraform reads the state."
	}
	if stored := w.value(&r, "provider"); !stored.IsNull() && string(stored) != `""` && !w.provider(stored).parses {
		w.report(BadProvider, Error, r.item("provider").Key, "%q is not a provider address such as provider.aws.west", stored.Str()).
			choose("Set the provider that the configuration gives it with `tfsurgeon edit`, or use the default.",
				option("default-provider", "use the default configuration of the provider that the type implies", setString(r.item("provider").Value, "")))
	}
	e.endFinding = len(w.findings)
	return e
}

// legacyKey reads [data.]TYPE.NAME[.INDEX].
func (w *walker) legacyKey(key jsonspan.Span) statefile.Addr {
	text := w.of(key).Str()
	addr, ok := parseLegacyKey(text)
	if ok {
		return addr
	}
	f := w.report(BadKey, Error, key, "%q is not a resource key of the form TYPE.NAME or TYPE.NAME.INDEX", text)
	dotted := strings.NewReplacer("[", ".", "]", "").Replace(strings.TrimSpace(text))
	if _, ok := parseLegacyKey(dotted); ok {
		f.safe("Spell it "+dotted+".", setString(key, dotted))
	}
	return statefile.Addr{}
}

func parseLegacyKey(text string) (addr statefile.Addr, ok bool) {
	addr.Mode = statefile.Managed
	if rest, isData := strings.CutPrefix(text, "data."); isData {
		addr.Mode = statefile.Data
		text = rest
	}
	parts := strings.Split(text, ".")
	if len(parts) < 2 || len(parts) > 3 {
		return addr, false
	}
	addr.Type = parts[0]
	addr.Name = parts[1]
	if len(parts) == 3 {
		index, err := strconv.Atoi(parts[2])
		addr.Key = statefile.IntKey(index)
		if err != nil || index < 0 {
			return addr, false
		}
	}
	return addr, isOldName(addr.Type) && isOldName(addr.Name)
}

func (w *walker) legacyObject() {
	r := record{shape: legacyObjectShape}
	w.read(&r, nil)
	attributes := r.item("attributes").Value
	w.checkFlatmap(attributes)
	if id := w.value(&r, "id"); id.IsNull() || string(id) == `""` {
		f := w.report(MissingField, Warning, r.span, "the object has no id, so it counts as gone")
		if id := w.of(attributes).Key("id"); id.Str() != "" {
			f.safe("Copy the id from its attributes.", w.set(&r, "id", id))
		}
	}
	for item := range jsonspan.Items(w.text, r.item("meta").Value) {
		value := w.of(item.Value)
		if w.version == 1 && !value.IsNull() {
			w.checkKind(&field{"a value of meta", stringKind, plain}, item)
		}
		if w.of(item.Key).Str() == "schema_version" && !isWhole(jsonspan.Value(value.Scalar())) {
			w.report(WrongKind, Error, item.Key, "schema_version must be a whole number, 0 or more")
		}
	}
}

func (w *walker) checkLegacyEntries(module statefile.Module, entries []legacyEntry) {
	seen := map[statefile.Addr]jsonspan.Item{}
	for _, e := range entries {
		if e.addr.Type == "" {
			continue
		}
		e.addr.Module = module
		w.label(w.findings[e.firstFinding:e.endFinding], e.addr.String())
		if earlier, ok := seen[e.addr]; ok {
			id := func(item jsonspan.Item) string { return w.of(item.Value).Field("primary").Field("id").Str() }
			w.twoCopies(e.addr.String(), earlier, e.item, identity.Same(id(earlier), id(e.item)), w.deposeLegacy(e.addr, earlier, e.item))
		}
		seen[e.addr] = e.item
	}
	for _, e := range entries {
		whole := e.addr.Resource()
		whole.Module = module
		if item, ok := seen[whole]; ok && !e.addr.Key.IsZero() {
			w.mixedKeys(item.Key, whole.String())
			delete(seen, whole)
		}
	}
}

// deposeLegacy makes every object of first a deposed one of last. It returns nil if they cannot share an entry.
func (w *walker) deposeLegacy(addr statefile.Addr, first, last jsonspan.Item) []jsonspan.Patch {
	from := w.of(first.Value)
	to := w.of(last.Value)
	if addr.Mode == statefile.Data || from.Field("provider").Str() != to.Field("provider").Str() {
		return nil
	}
	moved := slices.Concat([]jsonspan.Value{from.Field("primary")}, slices.Collect(from.Field("deposed").Elements()), slices.Collect(from.Field("tainted").Elements()))
	deposed := slices.Collect(to.Field("deposed").Elements())
	for _, object := range moved {
		if !object.IsNull() && !slices.ContainsFunc(deposed, func(v jsonspan.Value) bool { return jsonspan.Equal(v, object) }) {
			deposed = append(deposed, object)
		}
	}
	style := w.style.At(legacyResourceShape.depth)
	return []jsonspan.Patch{w.remove(first), jsonspan.Replace(last.Value, style.SetField(to, "deposed", style.In().Format(jsonspan.NewArray(deposed...)), nil))}
}
