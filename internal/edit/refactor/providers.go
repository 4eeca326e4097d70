package refactor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

func providerIn(expr hcl.Expression) tfconfig.ProviderRef {
	if key, isKey := expr.(*hclsyntax.ObjectConsKeyExpr); isKey {
		expr = key.Wrapped
	}
	variables := expr.Variables()
	if len(variables) == 0 {
		return tfconfig.ProviderRef{}
	}
	ref, _ := tfconfig.ParseProviderRef(strings.Join(leadingNames(variables[0]), ".")) // Terraform reports one that is none.
	return ref
}

// provider is the configuration that a resource uses. It reports false for any other block.
func (b *block) provider() (tfconfig.ProviderRef, bool) {
	if !slices.Contains([]string{"resource", "data", "ephemeral"}, b.syntax.Type) {
		return tfconfig.ProviderRef{}, false
	}
	if named := b.argument("provider"); named != nil {
		return providerIn(named.Expr), true
	}
	return tfconfig.DefaultProvider(b.syntax.Labels[0]), true
}

// passedProviders maps the names that a module has for providers to those of its caller.
func (b *block) passedProviders() map[tfconfig.ProviderRef]tfconfig.ProviderRef {
	passed := map[tfconfig.ProviderRef]tfconfig.ProviderRef{}
	if b == nil || b.syntax.Type != "module" || b.argument("providers") == nil {
		return passed
	}
	pairs, _ := hcl.ExprMap(b.argument("providers").Expr)
	for _, pair := range pairs {
		passed[providerIn(pair.Key)] = providerIn(pair.Value)
	}
	return passed
}

// followProviders keeps each moving resource on its provider configuration. across gives that one's name in the destination.
func (n *nesting) followProviders(across func(tfconfig.ProviderRef) (tfconfig.ProviderRef, bool)) error {
	var names []string
	for _, b := range n.from.blocks {
		if !n.travels[b] {
			continue
		}
		if len(b.passedProviders()) > 0 {
			return byHand("%s is given providers by name, which are not carried into or out of a module", b.key)
		}
		if b.syntax.Type == "module" && n.changesProviders() {
			return byHand("%s would inherit other providers on the other side of module.%s", b.key, n.name)
		}
		old, isResource := b.provider()
		if !isResource {
			continue
		}
		ref, isThere := across(old)
		named := b.argument("provider")
		switch {
		case !isThere:
			return fmt.Errorf("%s uses the provider configuration %s, which the other side of module.%s does not have. Pass it in that block's providers first", b.key, old, n.name)
		case ref != old && named != nil:
			n.edits[b] = append(n.edits[b], splice{spanOf(named.Expr.Range()), ref.String()})
		case ref != old:
			n.gains[b] = append(n.gains[b], "provider = "+ref.String())
		}
		names = append(names, old.Name)
	}
	requireProviders(n.from, n.to, names)
	return nil
}

// changesProviders reports that a default provider of the child is not the parent's.
func (n *nesting) changesProviders() bool {
	for inner, outer := range n.call.passedProviders() {
		if inner.Alias == "" && inner != outer {
			return true
		}
	}
	return slices.ContainsFunc(n.child.blocks, func(b *block) bool { return b.syntax.Type == "provider" })
}

func (n *nesting) providerInside(outer tfconfig.ProviderRef) (tfconfig.ProviderRef, bool) {
	passed := n.call.passedProviders()
	byName := func(a, b tfconfig.ProviderRef) int { return cmp.Compare(a.String(), b.String()) }
	for _, inner := range slices.SortedFunc(maps.Keys(passed), byName) {
		if passed[inner] == outer {
			return inner, true
		}
	}
	_, isReplaced := passed[outer]
	return outer, outer.Alias == "" && !isReplaced && n.child.first(providerKey(outer)) == nil
}

func (n *nesting) providerOutside(inner tfconfig.ProviderRef) (tfconfig.ProviderRef, bool) {
	if outer, isPassed := n.call.passedProviders()[inner]; isPassed {
		return outer, true
	}
	return inner, inner.Alias == "" && n.child.first(providerKey(inner)) == nil
}

// requirements returns a module's required_providers block, or nil, and the file that has it.
func (m *module) requirements() (*hclsyntax.Block, *file) {
	for _, b := range m.blocks {
		for _, nested := range b.syntax.Body.Blocks {
			if b.syntax.Type == "terraform" && nested.Type == "required_providers" {
				return nested, b.file
			}
		}
	}
	return nil, nil
}

// sourceOf is the NAMESPACE/NAME of the provider that a module calls name.
func (m *module) sourceOf(name string) string {
	source := "hashicorp/" + name
	required, _ := m.requirements()
	if required == nil || required.Body.Attributes[name] == nil {
		return source
	}
	pairs, _ := hcl.ExprMap(required.Body.Attributes[name].Expr) // A bare version has no source.
	for _, pair := range pairs {
		if hcl.ExprAsKeyword(pair.Key) == "source" {
			source = cmp.Or(tffile.Text(pair.Value), source)
		}
	}
	return withoutHost(source)
}

func withoutHost(source string) string {
	parts := strings.Split(strings.ToLower(source), "/")
	return strings.Join(parts[max(len(parts)-2, 0):], "/")
}

// versionsFile takes the requirements of a module that has none.
const versionsFile = "versions.tf"

// requireProviders gives to the entries that from has in required_providers for those names.
func requireProviders(from, to *module, names []string) {
	given, source := from.requirements()
	present, destination := to.requirements()
	if given == nil {
		return
	}
	var entries []tfconfig.Attr
	var lines []string
	for _, entry := range inOrder(given.Body.Attributes) {
		if slices.Contains(names, entry.Name) && (present == nil || present.Body.Attributes[entry.Name] == nil) {
			text := strings.ReplaceAll(source.text(spanOf(entry.Expr.Range())), "\r\n", "\n")
			entries = append(entries, tfconfig.Attr{Name: entry.Name, Value: tfconfig.Expr(text)})
			lines = append(lines, entry.Name+" = "+text)
		}
	}
	if present != nil {
		destination.splices = append(destination.splices, destination.argumentSplices(present, 1, lines)...)
	} else if len(entries) > 0 {
		to.add(versionsFile, tfconfig.Block{Type: "terraform", Blocks: []tfconfig.Block{{Type: "required_providers", Attrs: entries}}})
	}
}
