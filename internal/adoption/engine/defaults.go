package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// mostProbes bounds the time spent on defaults. Their number follows that of the types, not of the objects.
const mostProbes = 400

// probe is the block of a new object that is like a real one, less one argument that may be a default.
type probe struct {
	address string
	text    []byte
	omitted statefile.Path
	users   []*object // those of its type and provider that have the argument
}

// probes are keyed by their files in the scratch copy.
type probes map[string]*probe

// dropDefaults leaves out of the drafts the arguments that repeat the provider's defaults. No schema
// lists those, but a plan to create an object without the argument shows them. That plan reads none of
// our objects, and is worth its time only for a large batch. Where it fails, the arguments stay.
func (b *batch) dropDefaults(ctx context.Context) error {
	objects := b.where((*object).generated)
	if len(objects) <= oneFileHolds || len(probesFor(objects)) == 0 {
		return nil
	}
	if err := b.validate(ctx); err != nil {
		return err
	}
	all := probesFor(b.where((*object).generated))
	if len(all) == 0 {
		return nil
	}
	// One invalid block would keep all the others from being planned.
	diags, err := b.runner.Validate(ctx, all.input(nil).Files)
	for _, d := range diags {
		if d.Severity == tfplan.SeverityError && d.Range != nil {
			delete(all, d.Range.Filename)
		}
	}
	if err != nil || len(all) == 0 {
		return ctx.Err()
	}
	plan, err := b.runner.Unfinished(ctx, all.input(b.base.Text()))
	if err != nil {
		return ctx.Err()
	}
	changes := changesOf(plan)
	for _, file := range slices.Sorted(maps.Keys(all)) {
		if p := all[file]; changes[p.address] != nil {
			for _, o := range p.users {
				o.draft.DropDefault(p.omitted, attr.Get(changes[p.address].Change.After, p.omitted))
			}
		}
	}
	return nil
}

func probesFor(objects []*object) probes {
	type argument struct{ provider, resourceType, path string }
	all := probes{}
	byArgument := map[argument]*probe{}
	for _, o := range objects {
		if len(o.provider.Module) > 0 { // A probe stands in the root module.
			continue
		}
		for _, path := range o.draft.PossibleDefaults() {
			if known.IsReference(o.addr.Type, path.String()) {
				continue // It orders the object after the one that it names.
			}
			key := argument{o.providerAddr, o.addr.Type, path.String()}
			if byArgument[key] == nil && len(all) < mostProbes {
				name := fmt.Sprintf("tfsurgeon_probe_%d", len(all))
				byArgument[key] = o.probe(name, path)
				all[name+".tf"] = byArgument[key]
			}
			if p := byArgument[key]; p != nil {
				p.users = append(p.users, o)
			}
		}
	}
	return all
}

func (o *object) probe(name string, omitted statefile.Path) *probe {
	at := rootAddr(o.addr.Type, name)
	body := o.draft.Without(omitted).Block(func(path statefile.Path, v any) (tfconfig.Expr, bool) {
		return `"placeholder"`, o.secrets.holds(path, v)
	})
	block := o.header(at)
	block.Attrs = body.Attrs
	block.Blocks = body.Blocks
	return &probe{address: at.String(), text: tfconfig.Render(block), omitted: omitted}
}

func (all probes) input(state []byte) tfrun.Input {
	in := tfrun.Input{State: state, Files: map[string][]byte{}}
	for _, file := range slices.Sorted(maps.Keys(all)) {
		in.Files[file] = all[file].text
		in.Targets = append(in.Targets, all[file].address)
	}
	return in
}
