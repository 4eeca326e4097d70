package tfconfig

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// ProviderRef names a provider configuration within one module, as in aws.west.
type ProviderRef struct {
	Name, Alias string
	Keyed       bool // OpenTofu's aws.by_region[each.key]
}

// ParseProviderRef reads NAME or NAME.ALIAS.
func ParseProviderRef(text string) (ProviderRef, error) {
	name, alias, aliased := strings.Cut(text, ".")
	if !hclsyntax.ValidIdentifier(name) || (aliased && !hclsyntax.ValidIdentifier(alias)) {
		return ProviderRef{}, fmt.Errorf("%q is not a provider configuration; write it as NAME or NAME.ALIAS, such as aws.west", text)
	}
	return ProviderRef{Name: name, Alias: alias}, nil
}

// DefaultProvider is the configuration a resource of this type uses unless it names another.
func DefaultProvider(resourceType string) ProviderRef {
	name, _, _ := strings.Cut(resourceType, "_")
	return ProviderRef{Name: name}
}

func (r ProviderRef) String() string {
	if r.Alias == "" {
		return r.Name
	}
	return r.Name + "." + r.Alias
}

// Provider is the provider configuration that a reference leads to.
type Provider struct {
	Source string      // as written in required_providers, so possibly without a host
	Module []string    // the module that holds the provider block
	Ref    ProviderRef // its name in that module
}

// Home is the address of the module that holds the provider block.
func (p Provider) Home() (home statefile.Module) {
	for _, name := range p.Module {
		home = home.Child(name, statefile.Key{})
	}
	return home
}

// Provider follows ref up through the module calls to the block that configures it.
func (m *Module) Provider(ref ProviderRef) (Provider, error) {
	source := m.source(ref.Name)
	keyed := ref.Keyed
	for at := m; ; at = at.parent {
		ref.Keyed = false
		configured, declared := at.providers[ref]
		if configured || (at.parent == nil && (declared || ref.Alias == "")) {
			ref.Keyed = keyed
			return Provider{Source: source, Module: at.path, Ref: ref}, nil
		}
		if at.parent != nil {
			if passed, ok := at.call.providers[ref]; ok {
				ref = passed
				keyed = keyed || passed.Keyed
				continue
			}
		}
		if ref.Alias != "" {
			return Provider{}, fmt.Errorf("the configuration has no provider %s in %s", ref, at.Dir)
		}
		ref.Name = at.parent.localName(source, ref.Name)
	}
}

func (m *Module) source(name string) string {
	switch {
	case m.sources[name] != "" && !strings.Contains(m.sources[name], "/"):
		return "hashicorp/" + strings.ToLower(m.sources[name])
	case m.sources[name] != "":
		return strings.ToLower(m.sources[name])
	case name == "terraform":
		return "terraform.io/builtin/terraform"
	default:
		return "hashicorp/" + name
	}
}

func (m *Module) localName(source, fallback string) string {
	for _, name := range slices.Sorted(maps.Keys(m.sources)) {
		if m.source(name) == source && m.source(fallback) != source {
			return name
		}
	}
	return fallback
}

func (m *Module) readProvider(block *hcl.Block, args hcl.Attributes) {
	ref := ProviderRef{Name: block.Labels[0], Alias: constant(args["alias"])}
	delete(args, "alias")
	delete(args, "version")
	native, ok := block.Body.(*hclsyntax.Body)
	m.providers[ref] = m.providers[ref] || len(args) > 0 || (ok && len(native.Blocks) > 0)
}

func (m *Module) readRequirements(block *hcl.Block) {
	content, _, _ := block.Body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "required_providers"}}})
	for _, required := range content.Blocks {
		for name, attr := range arguments(required.Body) {
			pairs, _ := hcl.ExprMap(attr.Expr) // A bare version string has no source.
			for _, pair := range pairs {
				if tffile.Text(pair.Key) == "source" {
					m.sources[name] = tffile.Text(pair.Value)
				}
			}
		}
	}
}

// providerRef reads aws.west, its older spelling "aws.west", and aws.west[KEY].
func providerRef(expr hcl.Expression) ProviderRef {
	if index, ok := expr.(*hclsyntax.IndexExpr); ok {
		ref := providerRef(index.Collection)
		ref.Keyed = true
		return ref
	}
	text := tffile.Text(expr)
	if traversal, diags := hcl.AbsTraversalForExpr(expr); !diags.HasErrors() {
		text = traversalText(traversal)
	}
	text, _, keyed := strings.Cut(text, "[")
	name, alias, _ := strings.Cut(text, ".")
	return ProviderRef{Name: name, Alias: alias, Keyed: keyed}
}

// ProviderRefs lists the provider configurations that the module can use: its
// provider blocks, and the empty default of each provider that has no block.
func (m *Module) ProviderRefs() []ProviderRef {
	refs := slices.Collect(maps.Keys(m.providers))
	names := slices.Collect(maps.Keys(m.sources))
	for _, r := range m.Resources {
		if r.Provider.Alias == "" && r.Provider.Name != "" {
			names = append(names, r.Provider.Name)
		}
	}
	for _, name := range names {
		if !slices.ContainsFunc(refs, func(r ProviderRef) bool { return r.Name == name }) {
			refs = append(refs, ProviderRef{Name: name})
		}
	}
	slices.SortFunc(refs, func(a, b ProviderRef) int { return strings.Compare(a.String(), b.String()) })
	return refs
}

// ProviderSources lists the sources of the provider configurations with this alias that the
// module declares or is passed by name. Those that it merely inherits do not count.
func (m *Module) ProviderSources(alias string) (sources []string) {
	add := func(ref ProviderRef) {
		if ref.Alias == alias {
			sources = append(sources, m.source(ref.Name))
		}
	}
	for ref := range m.providers {
		add(ref)
	}
	if m.call != nil {
		for ref := range m.call.providers {
			add(ref)
		}
	}
	return sources
}
