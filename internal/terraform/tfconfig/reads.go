package tfconfig

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Read is a use of a managed resource's values, directly or through locals, modules, data sources and ephemeral resources.
type Read struct {
	// Resource has no keys.
	Resource statefile.Addr
	// Attribute is "" if any may be meant.
	Attribute string
}

// Arguments names the block's arguments and nested blocks.
func (r *ResourceBlock) Arguments() []string {
	if r.block == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(r.block.arguments))
}

// ArgumentReads returns what one argument or nested block reads.
func (r *ResourceBlock) ArgumentReads(argument string) []Read {
	t := newReadTracer()
	t.argument(r.scope, r.block, argument)
	return t.reads
}

// Upstream returns what any argument reads, and what the arguments that it reads there read in turn.
func (r *ResourceBlock) Upstream() []Read {
	t := tracer{seen: map[tracedArgument]bool{}}
	t.wholeBlock(r.scope, r.block)
	return t.reads
}

// ProvisionerReads returns what the block's provisioners and its connection read.
func (r *ResourceBlock) ProvisionerReads() []Read {
	t := newReadTracer()
	for _, reference := range r.provisioning {
		t.follow(r.scope, r.block, namesIn(reference))
	}
	return t.reads
}

// ActionReads returns what the actions that the block invokes read.
func (r *ResourceBlock) ActionReads() []Read {
	t := newReadTracer()
	for _, trigger := range r.Triggers {
		t.wholeBlock(r.scope, r.scope.blocks[trigger.Action])
	}
	return t.reads
}

// ProviderReads returns what the configuration of an instance's provider reads.
// For an instance whose block is gone, every configuration of its type's provider counts.
func (g *Graph) ProviderReads(addr statefile.Addr) []Read {
	t := newReadTracer()
	block := g.Resources[addr.Config()]
	if block == nil || block.provider.Source == "" {
		t.providersNamed(g.root, DefaultProvider(addr.Type).Name)
		return t.reads
	}
	home := g.root
	for _, call := range block.provider.Module {
		home = home.children[call]
	}
	t.wholeBlock(home, home.blocks[providerPrefix+block.provider.Ref.String()])
	return t.reads
}

func newReadTracer() *tracer {
	return &tracer{seen: map[tracedArgument]bool{}, stopsAtResources: true}
}

// providersNamed follows the provider blocks of that name, with any alias, in a module and in those below it.
func (t *tracer) providersNamed(s *moduleScope, name string) {
	for key, block := range s.blocks {
		if key == providerPrefix+name || strings.HasPrefix(key, providerPrefix+name+".") {
			t.wholeBlock(s, block)
		}
	}
	for _, child := range s.children {
		t.providersNamed(child, name)
	}
}
