package engine

import (
	"context"
	"maps"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/entry"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/refer"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// scope is what the generated blocks of one module instance can refer to. It is
// made anew for each rendering, so nothing refers to an object that has failed.
type scope struct {
	module    *tfconfig.Module
	targets   []*refer.Object
	index     *refer.Index
	nodes     map[*object]*refer.Object
	generated map[*refer.Object]bool
}

// scopes gives the scope of each module instance in which a block is written.
func (b *batch) scopes(ctx context.Context) map[statefile.Module]*scope {
	scopes := map[statefile.Module]*scope{}
	for _, o := range b.where(func(o *object) bool { return o.generated() && o.handBack == "" }) {
		if scopes[o.at.Module] == nil {
			scopes[o.at.Module] = &scope{
				module: o.module, nodes: map[*object]*refer.Object{},
				generated: map[*refer.Object]bool{},
			}
		}
	}
	for _, o := range b.active() {
		if in := scopes[o.at.Module]; in != nil && o.handBack == "" {
			in.addMember(o)
		}
	}
	schemaOf := func(module *tfconfig.Module, addr statefile.Addr) *schema.Node {
		return b.managedSchema(ctx, module, addr)
	}
	for _, stored := range b.base.Objects() {
		if in := scopes[stored.Addr().Module]; in != nil {
			in.addManaged(stored, schemaOf)
		}
	}
	resourceTypes := b.resourceTypes(ctx)
	for _, in := range scopes {
		in.index = refer.NewIndex(in.targets, resourceTypes)
	}
	return scopes
}

func (in *scope) addMember(o *object) {
	node := &refer.Object{Addr: o.at, Provider: withoutRegistry(o.entry.Provider), Schema: o.schema, Values: o.values(), Secret: o.secrets.holds}
	in.targets = append(in.targets, node)
	in.nodes[o] = node
	in.generated[node] = o.generated()
}

// addManaged leaves out what is plainly about to be destroyed, moved or replaced. A plan reveals the rest.
func (in *scope) addManaged(stored *statefile.Object, schemaOf func(*tfconfig.Module, statefile.Addr) *schema.Node) {
	addr := stored.Addr()
	block := in.module.Resources[resourceKey(addr)]
	if addr.Mode != statefile.Managed || stored.Ref() != (statefile.Ref{Addr: addr}) || stored.Tainted() || stored.IsFlat() ||
		block == nil || checkKey(addr, block) != nil {
		return
	}
	node := schemaOf(in.module, addr)
	e, err := entry.Of(stored)
	if node == nil || err != nil {
		return
	}
	values, _ := node.FromState(e.Attributes()).(attr.Object)
	hidden := &secrets{schema: node, marks: e.Marks()}
	hidden.learn(values)
	maps.DeleteFunc(values, func(name string, v any) bool { _, isText := v.(string); return !isText && name != "metadata" })
	in.targets = append(in.targets, &refer.Object{Addr: addr, Provider: withoutRegistry(e.Provider), Schema: node, Values: values, Secret: hidden.holds})
}

// managedSchema is nil where it cannot be had, which only costs references to the resource.
func (b *batch) managedSchema(ctx context.Context, module *tfconfig.Module, addr statefile.Addr) *schema.Node {
	provider, err := module.Provider(module.Resources[resourceKey(addr)].Provider)
	if err != nil {
		return nil
	}
	return b.schemaOf(ctx, provider.Source, addr.Type).node
}

// claimRequired links the object's required arguments, so that where a cycle must be broken it is elsewhere.
func (in *scope) claimRequired(o *object) {
	substitute := o.substitute(in)
	o.draft.Block(func(path statefile.Path, v any) (tfconfig.Expr, bool) {
		if o.schema.Fields[attr.Name(path[0])].Required && !o.secrets.holds(path, v) {
			return substitute(path, v)
		}
		return "", true
	})
}
