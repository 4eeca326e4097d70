package engine

import (
	"context"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/generate"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/lookup"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// dataHeader begins a data block, in the scratch copy's root module, that uses the object's provider.
func (o *object) dataHeader(dataType string) tfconfig.Block {
	header := o.header(rootAddr(dataType, o.scratchName()+"read"))
	header.Type = "data"
	return header
}

// readData reads data sources in one plan, and returns what the last block of each object gave.
// One that fails is left out, since the caller then only has less to go by.
func (b *batch) readData(ctx context.Context, blocks map[*object][]tfconfig.Block) (map[*object]attr.Object, error) {
	in := tfrun.Input{State: b.base.Text(), Files: map[string][]byte{}}
	addrs := map[*object]statefile.Addr{}
	for _, o := range b.where(func(o *object) bool { return len(blocks[o]) > 0 && b.providerAtRoot(o) }) {
		last := blocks[o][len(blocks[o])-1]
		addr := rootAddr(last.Labels[0], last.Labels[1])
		addr.Mode = statefile.Data
		addrs[o] = addr
		in.Files[o.scratchName()+".tf"] = tfconfig.Render(blocks[o]...)
		in.Targets = append(in.Targets, addr.String())
	}
	if len(addrs) == 0 {
		return nil, nil
	}
	b.announce("read", func(o *object) bool { return len(blocks[o]) == 0 })
	state, err := tfrun.Narrowed(ctx, in, b.runner.Salvage)
	if state == nil && err == nil {
		state, _ = tfrun.Narrowed(ctx, in, b.runner.Refresh)
	}
	if state == nil || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	read, err := readSnapshot(state)
	if err != nil {
		return nil, err
	}
	results := map[*object]attr.Object{}
	for o, addr := range addrs {
		e, err := read.entry(addr)
		if err != nil {
			return nil, err
		}
		if e != nil {
			results[o] = e.Attributes()
		}
	}
	return results, nil
}

// lookUp reads the wanted arguments of each object through the data source of its type, where there is one.
func (b *batch) lookUp(ctx context.Context, wanted map[*object][]string) (map[*object]lookup.Result, error) {
	blocks := map[*object][]tfconfig.Block{}
	for _, o := range b.where(func(o *object) bool { return len(wanted[o]) > 0 }) {
		declared, err := b.runner.DataSchema(ctx, o.provider.Source, o.addr.Type)
		if err != nil {
			continue
		}
		source := schema.Resource(declared)
		if slices.ContainsFunc(wanted[o], func(name string) bool { return lookup.Offers(source, name) }) {
			blocks[o] = lookup.Blocks(o.dataHeader(o.addr.Type), source, o.values(), wanted[o])
		}
	}
	read, err := b.readData(ctx, blocks)
	results := map[*object]lookup.Result{}
	for o, values := range read {
		if lookup.Result(values).Describes(o.values()) {
			results[o] = values
		}
	}
	return results, err
}

// fillInUnread gives the objects that need a block the values that their import left out.
func (b *batch) fillInUnread(ctx context.Context) error {
	wanted := map[*object][]string{}
	for _, o := range b.where(func(o *object) bool { return o.generated() && !o.stateOnly() }) {
		wanted[o] = slices.Concat(o.unreadContent(), o.unreadSecrets(), generate.UnreadRequired(o.schema, o.values()))
	}
	results, err := b.lookUp(ctx, wanted)
	for o, result := range results {
		for _, name := range wanted[o] {
			text, _ := result[name].(string)
			if text != "" && !lookup.IsContent(name) {
				o.takeLookedUp(name, text)
			}
		}
		if slices.ContainsFunc(wanted[o], lookup.IsContent) {
			o.takeContent(result)
		}
	}
	return err
}

func (o *object) takeContent(result lookup.Result) {
	content, whole := result.Content()
	name, text := lookup.Argument(content)
	switch {
	case !whole || o.schema.Fields[name] == nil:
	case len(content) == 0:
		o.hasNoContent = true
	default:
		// Content can be anything, so it is kept out of the block and off the screen as a secret is.
		o.secrets.mark([]statefile.Path{attr.Top(name)})
		o.takeLookedUp(name, text)
	}
	if o.schema.Fields["acl"] != nil && attr.Empty(o.values()["acl"]) {
		o.report.Warnings = append(o.report.Warnings, "the provider cannot read its acl, and an update uploads it as private; if its bucket uses ACLs, add acl to the block")
	}
}

func (o *object) takeLookedUp(name, text string) {
	o.secrets.learn(attr.Object{name: text})
	o.writeState(attr.Top(name), text, "the import leaves it out, so it was read through data."+o.addr.Type)
}
