package doctor

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// resource is what is kept of an element of version 4's resources, for the checks across them.
type resource struct {
	span, list jsonspan.Span // list is its "instances"
	module     statefile.Module
	node       int  // in the graph
	named      bool // whether its address is whole
	suspect    bool // whether its name or provider needs a second look
	typeName   jsonspan.Span
	provider   *providerInfo
	from, to   int // in walker.instances
}

type moduleInfo struct {
	module, config statefile.Module
	valid          bool
}

func (w *walker) resource() {
	from := len(w.findings)
	firstEdge := len(w.graph.edges)
	r := record{shape: resourceShape}
	res := resource{from: len(w.instances)}
	w.read(&r, func(name string) {
		if name == "instances" {
			w.records("an instance", w.instance)
		}
	})
	if r.items == (record{}).items && jsonspan.SameTokens(w.of(r.span), jsonspan.Value("{}")) {
		w.report(MissingField, Error, r.span, "a resource's entry is empty").safe("Remove the empty entry.", jsonspan.Remove(w.text, r.span))
		return
	}
	w.require(&r, "instances")
	res.span = r.span
	res.list = r.item("instances").Value
	res.typeName = r.item("type").Value
	res.to = len(w.instances)
	module := w.module(&r)
	mode := w.mode(&r)
	typeName := w.of(res.typeName).Unquoted()
	name := w.value(&r, "name").Unquoted()
	res.module, res.node = module.module, w.graph.resource(module.config, mode, typeName, name)
	res.named = module.valid && mode != "" && len(typeName) > 0 && len(name) > 0
	res.provider = w.provider(w.value(&r, "provider"))
	res.suspect = !isIdentifier(typeName) || !isIdentifier(name) || !res.provider.usable()
	for i := firstEdge; i < len(w.graph.edges); i++ {
		w.graph.edges[i].from = res.node
	}
	w.checkEach(&r, w.instances[res.from:])
	w.resources = append(w.resources, res)
	if len(w.findings) > from {
		for _, in := range w.instances[res.from:] {
			if in.firstFinding < in.endFinding {
				w.label(w.findings[in.firstFinding:in.endFinding], w.ref(&res, in))
			}
		}
		w.label(w.findings[from:], w.ref(&res, instance{}))
	}
}

// ref spells the address of an instance, or with the zero instance that of the resource.
func (w *walker) ref(res *resource, in instance) string {
	n := &w.graph.nodes[res.node]
	addr := statefile.Addr{Module: res.module, Mode: statefile.Managed, Key: in.key}
	local := n.address[n.local:]
	if n.data {
		addr.Mode = statefile.Data
		local = strings.TrimPrefix(local, "data.")
	}
	typeName, name, _ := strings.Cut(local, ".")
	addr.Type = cmp.Or(typeName, "?")
	addr.Name = cmp.Or(name, "?")
	return statefile.Ref{Addr: addr, Deposed: in.deposed}.String()
}

func (w *walker) module(r *record) moduleInfo {
	value := w.value(r, "module")
	info, known := w.modules[string(value)]
	if !known {
		info.valid = value.IsNull() || string(value) == `""`
		if addr, err := statefile.ParseAddr(value.Str()); !info.valid && err == nil && addr.IsModule() {
			info = moduleInfo{addr.Module, addr.Module.Config(), hasValidSteps(addr.Module)}
		}
		w.modules[string(value)] = info
	}
	if !info.valid {
		w.report(BadModule, Error, r.item("module").Key, `"module" is not an address such as module.a["k"].module.b`)
	}
	return info
}

func hasValidSteps(module statefile.Module) bool {
	return !slices.ContainsFunc(module.Steps(), func(s statefile.ModuleStep) bool { return !isIdentifier([]byte(s.Name)) })
}

// mode returns "" for one that is in doubt.
func (w *walker) mode(r *record) statefile.Mode {
	stored := w.value(r, "mode").Unquoted()
	modes := [...]statefile.Mode{statefile.Managed, statefile.Data}
	for _, mode := range modes {
		if string(stored) == string(mode) {
			return mode
		}
	}
	f := w.report(BadMode, Error, w.place(r, "mode"), `without a valid mode Terraform cannot tell a resource from a data source, and refuses the whole state`)
	set := func(mode statefile.Mode) jsonspan.Patch { return w.set(r, "mode", jsonspan.Quote(string(mode))) }
	for _, mode := range modes {
		if isSlip(string(stored), string(mode)) {
			f.safe(`Spell it "`+string(mode)+`".`, set(mode))
			return mode
		}
	}
	f.choose("Say which it is.", option("managed", "a resource block", set(statefile.Managed)), option("data", "a data block", set(statefile.Data)))
	return ""
}

func isNameRune(r rune) bool {
	return ('a' <= r && r <= 'z') || r == '_' || r == '-' || unicode.IsDigit(r) || unicode.In(r, unicode.Letter, unicode.Mark, unicode.Nl, unicode.Pc)
}

func isIdentifier(name []byte) bool {
	for i, r := range string(name) {
		if !isNameRune(r) || (i == 0 && (r == '-' || unicode.IsDigit(r))) {
			return false
		}
	}
	return len(name) > 0
}

// isOldName allows what Terraform 0.11 did: a digit or dash in front.
func isOldName(name string) bool { return name != "" && isIdentifier([]byte("_"+name)) }

func (w *walker) checkEach(r *record, instances []instance) {
	item := r.item("each")
	each := w.of(item.Value).Str()
	if each == "" {
		return
	}
	contradicts := func(in instance) bool {
		return (each == "list" && kindOfKey(in.key) == stringKind) || (each == "map" && kindOfKey(in.key) == numberKind)
	}
	if (each != "list" && each != "map") || (len(instances) > 0 && !slices.ContainsFunc(instances, func(in instance) bool { return !contradicts(in) })) {
		w.report(LeftoverMarker, Warning, item.Key, `"each" does not match the instance keys; only Terraform 0.12 reads it`).safe("Remove it.", w.remove(item))
	}
}

// checkResources makes the checks that need every resource.
func (w *walker) checkResources() {
	type address struct {
		module statefile.Module
		node   int
	}
	firsts := make(map[address]int, len(w.resources))
	groups := make([][]instance, len(w.resources)) // the instances of all entries for an address, under the first
	// Pairing each further entry with the one before it halves their number in every pass.
	latest := map[int]int{}
	for i := range w.resources {
		res := &w.resources[i]
		from := len(w.findings)
		if res.suspect {
			r := w.reread(resourceShape, res.span)
			w.checkName(r, res, "type")
			w.checkName(r, res, "name")
			w.checkProvider(r, res)
		}
		if j, seen := firsts[address{res.module, res.node}]; seen && res.named {
			w.twoEntries(&w.resources[max(j, latest[j])], res)
			latest[j] = i
			groups[j] = append(groups[j], w.instances[res.from:res.to]...)
		} else if groups[i] = w.instances[res.from:res.to:res.to]; res.named {
			firsts[address{res.module, res.node}] = i
		}
		if len(w.findings) > from {
			w.label(w.findings[from:], w.ref(res, instance{}))
		}
	}
	for i, group := range groups {
		w.checkKeys(&w.resources[i], group)
	}
}

// reread gives the fields of a record whose findings are already reported.
func (w *walker) reread(s *shape, span jsonspan.Span) *record {
	r := &record{shape: s, span: span}
	for item := range jsonspan.Items(w.text, span) {
		name := string(w.of(item.Key).FieldName())
		if i := s.index(name); i >= 0 {
			r.items[i] = item
		} else if i := s.resembling(name, w.of(item.Value).Kind()); i >= 0 && r.items[i].Key.IsZero() {
			r.items[i] = item
		}
	}
	return r
}

func (w *walker) checkName(r *record, res *resource, field string) {
	name := w.value(r, field).Str()
	switch {
	case isIdentifier([]byte(name)):
		return
	case name == "":
		w.report(BadName, Error, w.place(r, field), "the resource has no %s", field)
		return
	case field == "name" && isOldName(name):
		w.report(BadName, Warning, w.place(r, field), "since Terraform 0.12 a name must start with a letter or an underscore, so no configuration can match this one").
			Cure = "Move it to its name in the configuration with `tfsurgeon mv`."
		return
	}
	f := w.report(BadName, Error, w.place(r, field), "the %s %q is not a valid name, so no configuration or command can refer to the resource", field, name)
	valid := strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !isNameRune(r) }), "_")
	if !isIdentifier([]byte(valid)) {
		valid = "_" + valid
	}
	stem := strings.TrimSuffix(w.graph.nodes[res.node].address, name)
	if i, known := w.graph.index[stem+valid]; field == "type" || !known || !w.graph.nodes[i].stored {
		f.choose("Give it the "+field+" that the configuration has.", option("rename", "call it "+valid, w.set(r, field, jsonspan.Quote(valid))))
	}
}
