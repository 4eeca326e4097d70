package engine

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// predictDependencies fills in what Terraform will record for the generated blocks.
// Learning that from a plan costs another one, which is still what a wrong guess costs.
func (b *batch) predictDependencies() {
	direct := map[string][]string{}
	for _, stored := range b.base.Objects() {
		direct[unkeyed(stored.Addr().String())] = stored.Dependencies()
	}
	for _, o := range b.active() {
		direct[unkeyed(o.at.String())] = o.entry.Dependencies()
	}
	drafted := b.where((*object).generated)
	for _, o := range drafted {
		direct[unkeyed(o.at.String())] = resourcesNamed(o.report.Block, modulePrefix(moduleNames(o.at)))
	}
	for _, o := range drafted {
		if o.ordered {
			continue
		}
		reached := map[string]bool{}
		for queue := slices.Clone(direct[unkeyed(o.at.String())]); len(queue) > 0; queue = queue[1:] {
			if further, exists := direct[queue[0]]; exists && !reached[queue[0]] {
				reached[queue[0]] = true
				queue = append(queue, further...)
			}
		}
		o.entry.ReplaceDependencies(slices.Sorted(maps.Keys(reached)))
	}
}

// resourcesNamed lists the first two steps of each reference in a piece of configuration.
func resourcesNamed(text, prefix string) (names []string) {
	file, _ := tffile.ParseNative("", []byte(text))
	body, ok := file.Body.(*hclsyntax.Body)
	if !ok {
		return nil
	}
	_ = hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics {
		if reference, ok := node.(*hclsyntax.ScopeTraversalExpr); ok && len(reference.Traversal) > 1 {
			if name, ok := reference.Traversal[1].(hcl.TraverseAttr); ok {
				names = append(names, prefix+reference.Traversal.RootName()+"."+name.Name)
			}
		}
		return nil
	})
	return names
}

// upstream tells an object's own differences from those that a change to another resource causes.
type upstream struct {
	config *tfjson.Config
	// changing has the resources that the plan does not leave alone, and is true for those of ours that may yet settle.
	changing map[string]bool
}

func upstreamOf(plan *tfjson.Plan, ours objectIndex) upstream {
	u := upstream{plan.Config, map[string]bool{}}
	for _, c := range plan.ResourceChanges {
		if resource := unkeyed(c.Address); c.Change != nil && !c.Change.Actions.NoOp() {
			u.changing[resource] = u.changing[resource] || (ours[c.Address] != nil && !ours[c.Address].updating)
		}
	}
	return u
}

// sort splits differences into the object's own and those that it gets through a reference. It
// reports whether any of those comes from another of our objects, and so may go by itself.
func (u upstream) sort(o *object, change *tfjson.Change) (own, inherited []schema.Difference, passing bool) {
	if len(u.changing) < 2 {
		return o.differences, nil, false
	}
	unknown := attr.Marked(change.AfterUnknown)
	references := directReferences(u.config, o.at)
	for _, d := range o.differences {
		through := false
		for _, reference := range references[attr.Name(d.Path[0])] {
			if ours, changing := u.changing[reference]; changing && attr.OverlapsAny(unknown, d.Path) {
				through = true
				passing = passing || ours
			}
		}
		if through {
			inherited = append(inherited, d)
		} else {
			own = append(own, d)
		}
	}
	return own, inherited, passing
}
