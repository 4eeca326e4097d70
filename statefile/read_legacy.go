package statefile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

// How many containers lie around each part of a version 1 to 3 state.
const (
	moduleDepth      = 2
	legacyEntryDepth = 4
	primaryDepth     = 5
	listedDepth      = 6 // a deposed object, or one of version 1's tainted ones
)

// legacyModule is an element of a version 1 to 3 state's modules.
type legacyModule struct {
	path    Module
	span    jsonspan.Span
	entries []*entry
}

func (r *reader) readModules() {
	r.cursor = jsonspan.NewCursor(r.text)
	for key := range r.cursor.Members() {
		if r.cursor.Offset() != r.fields["modules"].Start || string(key.Of(r.text).FieldName()) != "modules" {
			continue
		}
		r.expect(jsonspan.Array, `"modules"`)
		for start := range r.cursor.Elements() {
			r.expect(jsonspan.Object, "a module")
			module := r.readModule()
			module.span = r.cursor.Since(start)
			r.modules = append(r.modules, module)
		}
	}
	seen := map[Module]bool{}
	for _, module := range r.modules {
		if seen[module.path] {
			r.ambiguity = fmt.Errorf("the module %q is stored twice", module.path)
		}
		seen[module.path] = true
	}
}

func (r *reader) readModule() *legacyModule {
	module := &legacyModule{}
	maps := 0
	for key := range r.cursor.Members() {
		switch start := r.cursor.Offset(); string(key.Of(r.text).FieldName()) {
		case "path":
			var err error
			if module.path, err = parseLegacyPath(r.cursor.Value().Strings()); err != nil {
				r.fail(start, "%v", err)
			}
		case "resources":
			maps++
			if maps > 1 {
				r.ambiguity = errors.New(`a module has "resources" twice`)
			}
			r.expect(jsonspan.Object, `"resources"`)
			for key := range r.cursor.Members() {
				module.entries = append(module.entries, r.readLegacyEntry(key))
			}
		}
	}
	for _, e := range module.entries {
		e.addr.Module = module.path
		e.module = module
		for _, o := range e.objects {
			o.ref.Addr = e.addr
		}
	}
	return module
}

func parseLegacyPath(names []string) (module Module, err error) {
	if len(names) == 0 {
		return "", nil
	}
	if names[0] != "root" {
		return "", errors.New(`a module's path does not start with "root"`)
	}
	for _, name := range names[1:] {
		if !isName(name) {
			return "", fmt.Errorf("%q is not a module name", name)
		}
		module = module.Child(name, Key{})
	}
	return module, nil
}

func (r *reader) readLegacyEntry(key jsonspan.Span) *entry {
	addr, ok := parseLegacyKey(key.Of(r.text).Str())
	if !ok {
		r.fail(key.Start, "%q is not a resource key", key.Of(r.text).Str())
	}
	r.expect(jsonspan.Object, "a resource")
	e := &entry{addr: addr, span: r.cursor.Skip()}
	e.text = e.span.Of(r.text)
	r.entries = append(r.entries, e)

	var primary, deposed, tainted, dependsOn jsonspan.Value
	for name, value := range e.text.Members() {
		switch strings.ToLower(name) {
		case "primary":
			primary = value
		case "deposed":
			deposed = value
		case "tainted":
			tainted = value
		case "depends_on":
			dependsOn = value
		case "provider":
			e.provider = value.Str()
		}
	}
	deposedCount := 0
	add := func(text jsonspan.Value, depth uint8, current, tainted bool) {
		if text.Kind() != jsonspan.Object {
			return
		}
		o := r.newObject(e)
		o.version = uint8(r.version)
		o.depth = depth
		o.provider = e.provider
		o.localDependencies = dependsOn
		o.tainted = tainted
		o.readLegacy(text)
		if !current {
			deposedCount++
			o.ref.Deposed = fmt.Sprintf("%08x", deposedCount) // as Terraform numbers them
		}
	}
	add(primary, primaryDepth, true, false)
	for text := range deposed.Elements() {
		add(text, listedDepth, false, false)
	}
	// Version 1 lists tainted objects apart. One can be current; the rest await destruction, as deposed ones do.
	for i, text := range slices.Collect(tainted.Elements()) {
		add(text, listedDepth, i == 0 && primary.IsNull(), true)
	}
	return e
}

func (o *Object) readLegacy(text jsonspan.Value) {
	o.text, o.flat, o.attributes = text, true, text.Field("attributes")
	if o.version > 1 {
		o.tainted = text.Field("tainted").IsTrue()
	}
}

// parseLegacyKey reads [data.]TYPE.NAME[.INDEX].
func parseLegacyKey(key string) (addr Addr, ok bool) {
	addr.Mode = Managed
	if rest, found := strings.CutPrefix(key, "data."); found {
		addr.Mode = Data
		key = rest
	}
	parts := strings.Split(key, ".")
	if len(parts) < 2 || len(parts) > 3 || parts[0] == "" || parts[1] == "" {
		return addr, false
	}
	addr.Type = parts[0]
	addr.Name = parts[1]
	if len(parts) == 3 {
		index, err := strconv.Atoi(parts[2])
		if err != nil {
			return addr, false
		}
		addr.Key = IntKey(index)
	}
	return addr, true
}

func legacyKey(addr Addr) string {
	key := Addr{Mode: addr.Mode, Type: addr.Type, Name: addr.Name}.String()
	if !addr.Key.IsZero() {
		key += "." + addr.Key.name()
	}
	return key
}
