package doctor

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
)

// providerInfo is one spelling of a provider in the state.
type providerInfo struct {
	text    string
	address provideraddr.Address
	parses  bool
	types   map[string]bool // the resource types that use it; filled when first needed
}

// provider reads each spelling once.
func (w *walker) provider(value jsonspan.Value) *providerInfo {
	info := w.providers[string(value)]
	if info == nil {
		address, err := provideraddr.Parse(withoutPadding(value.Str()))
		info = &providerInfo{text: value.Str(), address: address, parses: err == nil}
		w.providers[string(value)] = info
	}
	return info
}

var padding = lazy.Regexp(`[ \t]*([.\[\]])[ \t]*`)

// withoutPadding removes the spaces between the steps of an address, which Terraform allows.
func withoutPadding(address string) string {
	parts := strings.Split(strings.Trim(address, " \t"), `"`)
	for i := 0; i < len(parts); i += 2 {
		parts[i] = padding().ReplaceAllString(parts[i], "$1")
	}
	return strings.Join(parts, `"`)
}

// valid reports whether a version 4 instance can have p.
func (p *providerInfo) valid() bool {
	return p.parses && !p.address.Bare && !strings.Contains(p.address.Module, "[")
}

// usable reports whether a version 4 resource can have p.
func (p *providerInfo) usable() bool { return p.valid() && p.address.Key == "" }

func (w *walker) checkProvider(r *record, res *resource) {
	stored := res.provider
	instances := w.instances[res.from:res.to]
	if stored.usable() {
		return
	}
	if stored.text == "" && slices.ContainsFunc(instances, func(in instance) bool { return in.provider != nil }) {
		w.checkInstanceProviders(res, instances)
		return
	}
	const loss = "so Terraform drops the resource without a word"
	var f *Finding
	if stored.text == "" {
		f = w.report(BadProvider, Error, w.place(r, "provider"), `the resource has no "provider", %s`, loss)
	} else {
		f = w.report(BadProvider, Error, w.place(r, "provider"), `%q is not a provider address such as provider["registry.terraform.io/hashicorp/aws"], %s`, stored.text, loss)
	}
	set := func(address string) jsonspan.Patch { return w.set(r, "provider", jsonspan.Quote(address)) }
	if a := stored.address; stored.parses && a.Host != "" && a.Key == "" && !strings.Contains(a.Module, "[") {
		a.Bare = false
		f.safe("Spell it "+a.String()+".", set(a.String()))
		return
	}
	typeName := w.of(res.typeName).Str()
	candidates := w.candidateProviders(typeName)
	if len(candidates) == 1 && candidates[0].types[typeName] && !contradicts(stored, candidates[0].address) {
		f.safe("Use "+candidates[0].text+", as every other "+typeName+" does.", set(candidates[0].text))
		return
	}
	f.Cure = "Set the provider that the configuration gives it, with `tfsurgeon edit`."
	for _, c := range candidates {
		f.Cure, f.Options = "Choose the provider that the configuration gives it.", append(f.Options, option(c.text, "use this provider configuration", set(c.text)))
	}
}

// contradicts reports whether what is left of an address points to another configuration than a.
func contradicts(remains *providerInfo, a provideraddr.Address) bool {
	if remains.text == "" {
		return false
	}
	_, alias, _ := strings.Cut(remains.text, "].")
	if remains.parses {
		alias = remains.address.Alias
	}
	return alias != a.Alias || strings.HasPrefix(remains.text, "module.") != (a.Module != "")
}

// candidateProviders returns every configuration of the providers that serve a type, or that its name implies.
func (w *walker) candidateProviders(typeName string) (candidates []*providerInfo) {
	if w.resources[0].provider.types == nil {
		for _, p := range w.providers {
			p.types = map[string]bool{}
		}
		for _, res := range w.resources {
			res.provider.types[w.of(res.typeName).Str()] = true
		}
	}
	implied, _, _ := strings.Cut(typeName, "_")
	names := map[string]bool{implied: true}
	for _, p := range w.providers {
		if p.usable() && p.types[typeName] {
			names[p.address.Name] = true
		}
	}
	for _, spelling := range slices.Sorted(maps.Keys(w.providers)) {
		if p := w.providers[spelling]; p.usable() && names[p.address.Name] {
			candidates = append(candidates, p)
		}
	}
	return candidates
}

func (w *walker) checkInstanceProviders(res *resource, instances []instance) {
	foreign := false
	for _, in := range instances {
		if in.provider == nil || !in.provider.valid() {
			w.report(BadProvider, Error, in.span, "the instance's provider is missing or is not a provider address, and the resource has none").Address = w.ref(res, in)
		} else if in.provider.address.Host != provideraddr.OpenTofuRegistry {
			foreign = true
		}
	}
	if foreign {
		w.report(InstanceProviders, Note, res.span, "its provider block uses for_each, so go on using tofu for this state: Terraform has no such feature").
			Cure = "Nothing, unless Terraform is to read this state: it would drop the resource."
	}
}
