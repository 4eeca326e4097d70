package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/files"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/fold"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/naming"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// family is objects that share one generated block with for_each. Each is first perfected in a block of its own, where
// an error points to one object. Then the blocks are folded into one, and planned again.
type family struct {
	members []*object
	folded  bool
	// apart has the addresses to go back to. It is nil if the user gave the keys.
	apart []statefile.Addr
}

func (f *family) active() []*object {
	return slices.DeleteFunc(slices.Clone(f.members), func(o *object) bool { return o.report.Err != nil })
}

func (o *object) isFolded() bool { return o.family != nil && o.family.folded }

// join puts the object in the family of an earlier request for another key of the same block.
func (o *object) join(first *object) error {
	_, isKeyed := o.addr.Key.Text()
	_, firstIsKeyed := first.addr.Key.Text()
	switch {
	case !isKeyed || !firstIsKeyed || o.addr.Module != first.addr.Module:
		return fmt.Errorf("%w: one generated block can describe several instances only if each has a key, as with for_each", report.ErrNeedsBlock)
	case o.handBack != "" || o.hasImport || first.hasImport || o.ref != first.ref:
		return fmt.Errorf("%w: here one generated block cannot describe several instances", report.ErrNeedsBlock)
	}
	if first.family == nil {
		first.family = &family{members: []*object{first}}
		first.standApart()
	}
	o.family = first.family
	o.family.members = append(o.family.members, o)
	o.standApart()
	return nil
}

func (o *object) standApart() {
	o.at = o.addr.Resource()
	o.at.Name = o.scratchName()
}

// fold joins each family's blocks, once all have settled. It reports whether there was any to join.
func (b *batch) fold() (folded bool) {
	if b.Fold {
		b.Fold = false
		b.findLookAlikes()
	}
	for _, o := range b.where(func(o *object) bool { return o.family != nil && !o.family.folded }) {
		o.at = o.addr
		folded = true
	}
	for _, o := range b.active() {
		if o.family != nil {
			o.family.folded = true
		}
		o.ordered = o.ordered && !folded
	}
	return folded
}

// findLookAlikes makes a family of the unnamed objects of one type whose blocks have the same shape.
func (b *batch) findLookAlikes() {
	var shapes []string
	byShape := map[string][]*object{}
	for _, o := range b.where(func(o *object) bool { return o.unnamed && o.generated() && !o.updating }) {
		refersToOwnType := slices.ContainsFunc(resourcesNamed(o.report.Block, ""), func(name string) bool { return strings.HasPrefix(name, o.addr.Type+".") })
		if refersToOwnType || len(o.draft.Ignored()) > 0 { // No instance can refer to another, or have a lifecycle of its own.
			continue
		}
		shape := fmt.Sprint(o.importScope(), fold.Shape(o.draft.Block(o.secrets.masked)))
		if byShape[shape] == nil {
			shapes = append(shapes, shape)
		}
		byShape[shape] = append(byShape[shape], o)
	}
	isTaken := b.takenNames()
	inUse := map[string]bool{}
	for _, o := range b.active() {
		inUse[resourceKey(o.addr)] = true
	}
	pool := naming.NewPool(func(key string) bool { return isTaken(key) || inUse[key] })
	for _, shape := range shapes {
		if alike := byShape[shape]; len(alike) > 1 {
			gather(alike, pool)
		}
	}
}

func gather(alike []*object, pool *naming.Pool) {
	f := &family{members: alike}
	var names []string
	for _, o := range alike {
		names = append(names, o.addr.Name)
		f.apart = append(f.apart, o.addr)
	}
	resourceType := alike[0].addr.Type
	name, keys := naming.Fold(names)
	addr := rootAddr(resourceType, strings.TrimPrefix(pool.Claim(resourceType+"."+name), resourceType+"."))
	for i, o := range alike {
		addr.Key = statefile.StringKey(keys[i])
		o.family = f
		o.moveTo(addr)
	}
}

// render writes the variables of the members' secrets, and their one block.
func (f *family) render(names *naming.Pool, in *scope) (declarations, resource []byte) {
	members := f.active()
	instances := make([]fold.Instance, len(members))
	for i, o := range members {
		instances[i].Key, _ = o.at.Key.Text()
		instances[i].Body = o.body(names, in)
		if own := o.declarations(); len(own) > 0 {
			declarations = tfconfig.Append(declarations, own)
		}
	}
	resource = tfconfig.Render(fold.Join(members[0].header(members[0].at.Resource()), instances))
	for _, o := range members {
		o.report.Block = ""
	}
	members[0].report.Block = string(tfconfig.Append(declarations, resource))
	return declarations, resource
}

// unfoldBlamed answers the errors in folded blocks, and returns their objects. Look-alikes get their own blocks back.
func (b *batch) unfoldBlamed(errs []tfplan.Diagnostic, set *files.Set) (unsettled []*object) {
	if len(b.where((*object).isFolded)) == 0 {
		return nil
	}
	locate := b.draftLocator(set)
	index := indexOf(b.active())
	for _, d := range errs {
		blamed, _ := locate(d)
		blamed = cmp.Or(blamed, index.namedBy(d))
		if blamed == nil || !blamed.isFolded() {
			continue
		}
		f := blamed.family
		unsettled = append(unsettled, f.active()...)
		for i, o := range f.members {
			if f.apart == nil {
				o.fail(fmt.Errorf("%w: one block with for_each cannot describe these instances: %s", report.ErrNeedsBlock, diagnosticsText([]tfplan.Diagnostic{d})))
				continue
			}
			o.family = nil
			o.moveTo(f.apart[i])
		}
	}
	return unsettled
}
